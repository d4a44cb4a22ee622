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

constexpr uint64_t leastTimeOffCpu = 200'000'000;

void addNotesOnWaiting(const Waiting &waiting, std::vector<Problem> &notes) {
  constexpr double leastShare = 0.2;
  const uint64_t running = waiting.sum(&ThreadLife::running);
  const uint64_t queued = waiting.sum(&ThreadLife::queued);
  uint64_t heldUp = 0;
  for (const RecordedWait &wait : waiting.waits)
    heldUp += wait.isIdle || wait.kind == WaitKind::Join ? 0 : wait.time;
  if (const double share = double(heldUp) / double(running + queued + heldUp);
      heldUp > leastTimeOffCpu && share > leastShare)
    notes.push_back(Problem::info(Code::MuchWaiting, heldUp, share));
  if (queued > leastTimeOffCpu && queued > running)
    notes.push_back(Problem::info(Code::MuchQueued, queued, running));
}

} // namespace

std::vector<Problem> notesOnRecording(const ProfileIndex &index) {
  const ProfileInfo &info = index.info();
  const Recording &recording = index.recording();
  std::vector<Problem> notes;
  if (info.format != ProfileFormat::Perf)
    return notes;
  if (const std::optional<Problem> crash = crashOf(index))
    notes.push_back(*crash);
  // With fewer, a share of 10% is uncertain by more than half of itself.
  constexpr uint64_t enoughSamples = 100;
  if (info.recordedSamples < enoughSamples)
    notes.push_back(Problem::warning(Code::FewSamples, info.recordedSamples));
  const uint64_t cpuTime = info.totalSamples + recording.notSampled;
  if (const std::optional<Problem> gap = noteOnUnsampledTime(index, cpuTime))
    notes.push_back(*gap);
  if (info.metric.kind != Metric::Kind::CpuTime)
    return notes;
  if (recording.waiting.isKnown())
    addNotesOnWaiting(recording.waiting, notes);
  else if (const uint64_t wall = recording.wallNanoseconds;
           wall / 2 > cpuTime && wall - cpuTime > leastTimeOffCpu)
    notes.push_back(Problem::info(Code::MostlyUnexplained, cpuTime, wall,
                                  info.metric.leavesOutKernel && recording.notSampled == 0));
  return notes;
}

std::optional<Problem> crashOf(const ProfileIndex &index) {
  if (const uint32_t signal = index.recording().ending.crashSignal)
    return Problem::warning(Code::Crashed, signal);
  const std::optional<std::string> words = store::kept(migrations::keyOfCrash(index.info()));
  return words ? std::optional(Problem::warning(Code::Crashed, *words)) : std::nullopt;
}

} // namespace heatlens
