#include "providers/project/recording_notes.h"

#include "indexer/jobs/store.h"
#include "indexer/migrations/migrations.h"

namespace heatlens {
namespace {

using Code = Problem::Code;

std::optional<Problem> noteOnUnsampledTime(const ProfileIndex &index, uint64_t cpuTime) {
  // Starting and ending a process take about that much.
  constexpr uint64_t leastTime = 10'000'000;
  constexpr double leastShare = 0.03;
  const uint64_t time = index.recording().notSampled;
  const double share = double(time) / double(cpuTime);
  if (time < leastTime * index.recording().runs || share < leastShare)
    return std::nullopt;
  return index.metric().leavesOutKernel
             ? Problem::info(Code::KernelNotSampled, time, share)
             : Problem::info(Code::TimeNotSampled, time, share,
                             index.recording().sampler == Sampler::PerfEvent);
}

} // namespace

std::vector<Problem> notesOnRecording(const ProfileIndex &index) {
  const ProfileInfo &info = index.info();
  std::vector<Problem> notes;
  if (info.format != ProfileFormat::Perf)
    return notes;
  if (const std::optional<Problem> crash = crashOf(index))
    notes.push_back(*crash);
  // With fewer, a share of 10% is uncertain by more than half of itself.
  constexpr uint64_t enoughSamples = 100;
  if (info.recordedSamples < enoughSamples)
    notes.push_back(Problem::warning(Code::FewSamples, info.recordedSamples));
  const uint64_t cpuTime = info.totalSamples + index.recording().notSampled;
  if (const std::optional<Problem> gap = noteOnUnsampledTime(index, cpuTime))
    notes.push_back(*gap);
  constexpr uint64_t shortestWait = 200'000'000;
  if (const uint64_t wall = index.recording().wallNanoseconds;
      info.metric.isTime() && wall / 2 > cpuTime && wall - cpuTime > shortestWait)
    notes.push_back(Problem::info(Code::MostlyWaiting, cpuTime, wall));
  return notes;
}

std::optional<Problem> crashOf(const ProfileIndex &index) {
  if (const uint32_t signal = index.recording().ending.crashSignal)
    return Problem::warning(Code::Crashed, signal);
  const std::optional<std::string> words = store::kept(migrations::keyOfCrash(index.info()));
  return words ? std::optional(Problem::warning(Code::Crashed, *words)) : std::nullopt;
}

} // namespace heatlens
