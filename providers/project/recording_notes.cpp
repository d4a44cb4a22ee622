#include "providers/project/recording_notes.h"

#include "indexer/jobs/store.h"
#include "indexer/support/units.h"
#include "providers/project/derived.h"

namespace heatlens {
namespace {

std::string keyOfCrash(const ProfileIndex &index) {
  return text("crash {0}", index.info().fingerprint);
}

std::optional<Problem> noteOnUnsampledTime(const ProfileIndex &index, uint64_t cpuTime) {
  // Starting and ending a process take about that much.
  constexpr uint64_t leastTime = 10'000'000;
  constexpr double leastShare = 0.03;
  const uint64_t time = index.recording().notSampled;
  const double share = double(time) / double(cpuTime);
  if (time < leastTime * index.recording().runs || share < leastShare)
    return std::nullopt;
  const bool lacksKernel = llvm::StringRef(index.info().event).ends_with(":u");
  return Problem{
      Problem::Severity::Info,
      text("Another {0} of CPU time, {1} of all, is not sampled and is in no share. It was spent "
           "{2}.",
           duration(time), percent(share),
           lacksKernel ? "in the kernel, or by threads too short for a sample"
                       : "by threads too short for a sample, or between samples that came late"),
      lacksKernel ? "To sample the kernel too: 'sudo sysctl kernel.perf_event_paranoid=1'."
      : index.recording().sampler == Sampler::PerfEvent ? "Record with a higher --frequency."
                                                        : "perf_event would sample more of it."};
}

} // namespace

std::vector<Problem> notesOnRecording(const ProfileIndex &index) {
  const ProfileInfo &info = index.info();
  std::vector<Problem> notes;
  if (info.format != ProfileFormat::Perf || !info.isRecording())
    return notes;
  if (const std::optional<std::string> ending = crashOf(index))
    notes.push_back({Problem::Severity::Warning,
                     text("The program {0}, so the recording ends there.", *ending),
                     "Mend the crash, and record again."});
  // With fewer, a share of 10% is uncertain by more than half of itself.
  constexpr uint64_t enoughSamples = 100;
  if (info.recordedSamples < enoughSamples)
    notes.push_back(
        {Problem::Severity::Warning,
         text("The recording has only {0}, too few to tell hot lines from others.",
              plural(info.recordedSamples, "sample")),
         "Give the program more work, or record with --repeat or a higher --frequency."});
  const uint64_t cpuTime = info.totalSamples + index.recording().notSampled;
  if (const std::optional<Problem> gap = noteOnUnsampledTime(index, cpuTime))
    notes.push_back(*gap);
  constexpr uint64_t shortestWait = 200'000'000;
  if (const uint64_t wall = index.recording().wallNanoseconds;
      info.has(ProfileInfo::Time) && wall / 2 > cpuTime && wall - cpuTime > shortestWait)
    notes.push_back(
        {Problem::Severity::Info,
         text("The program used a CPU for {0} of {1} of wall time. The rest is waiting, "
              "which has no samples and is on no line.",
              duration(cpuTime), duration(wall)),
         "Look at its input and output, sleeps and locks, as with 'strace -c -w'."});
  return notes;
}

std::optional<std::string> crashOf(const ProfileIndex &index) {
  return store::kept(keyOfCrash(index));
}

void noteCrash(const ProfileIndex &index, const std::string &ending) {
  store::keep(keyOfCrash(index), ending, ownerOf(index));
}

} // namespace heatlens
