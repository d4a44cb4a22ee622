#include "providers/project/recording_notes.h"

#include "indexer/jobs/store.h"
#include "indexer/support/units.h"

namespace heatlens {
namespace {

std::string keyOfCrash(const ProfileIndex &index) {
  return text("crash {0}", index.info().fingerprint);
}

} // namespace

std::vector<Problem> notesOnRecording(const ProfileIndex &index) {
  const ProfileInfo &info = index.info();
  std::vector<Problem> notes;
  if (info.format != ProfileFormat::Perf || !info.isRecording())
    return notes;
  if (const std::optional<std::string> ending = store::kept(keyOfCrash(index)))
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
  constexpr uint64_t shortestWait = 200'000'000;
  if (const uint64_t wall = index.recording().wallNanoseconds;
      info.has(ProfileInfo::Time) && wall / 2 > info.totalSamples &&
      wall - info.totalSamples > shortestWait)
    notes.push_back(
        {Problem::Severity::Info,
         text("The program used a CPU for {0} of {1} of wall time. The rest is waiting, "
              "which has no samples and is on no line.",
              duration(info.totalSamples), duration(wall)),
         "Look at its input and output, sleeps and locks, as with 'strace -c -w'."});
  return notes;
}

void noteCrash(const ProfileIndex &index, const std::string &ending) {
  store::keep(keyOfCrash(index), ending);
}

} // namespace heatlens
