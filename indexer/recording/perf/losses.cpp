#include "indexer/recording/perf/losses.h"

#include "indexer/profile/record.h"

namespace heatlens::perf {
namespace {

Problem::Severity severityOf(double share) {
  return share >= 0.001 ? Problem::Severity::Warning : Problem::Severity::Info;
}

} // namespace

void Losses::add(const Record &record) {
  Fields fields(record.body);
  if (record.type == RecordType::Lost) {
    addCount(lostRecords_, fields.words(2).back());
  } else if (const bool wasFiltered = record.hasFlag(15);
             record.type == RecordType::LostSamples && !wasFiltered) {
    addCount(lostSamples_, fields.word());
  } else if (record.type == RecordType::Throttle || record.type == RecordType::Unthrottle) {
    const llvm::ArrayRef<Word> words = fields.words(3);
    const uint64_t time = words[0];
    const uint64_t since =
        std::exchange(throttledSince_[words[2]], record.type == RecordType::Throttle ? time : 0);
    throttles_ += record.type == RecordType::Throttle;
    if (record.type == RecordType::Unthrottle && since != 0 && since < time)
      throttledTime_ += std::min(time - since, longestTick);
  }
}

void Losses::report(std::vector<Problem> &problems) const {
  // Newer versions of perf count the same losses a second time, for each event.
  if (const uint64_t lost = std::max(lostRecords_, lostSamples_))
    problems.push_back(lostSamplesProblem(lost, samples_));
  if (throttles_ == 0)
    return;
  const double share = std::min(1.0, double(throttledTime_) / double(sampledTime_));
  problems.push_back(
      {severityOf(share),
       text("The kernel throttled sampling {0:N} time{1}{2}. What ran then has no samples.",
            throttles_, throttles_ == 1 ? "" : "s",
            sampledTime_ ? text(", for about {0:P1} of the time", share) : ""),
       "Record with a lower frequency, or raise kernel.perf_event_max_sample_rate."});
}

Problem lostSamplesProblem(uint64_t lost, uint64_t kept) {
  const double share = double(lost) / (double(lost) + double(kept));
  return {severityOf(share),
          text("perf lost {0:N} sample{1}, {2:P1} of all. What ran then looks colder than it was.",
               lost, lost == 1 ? "" : "s", share),
          "Record with a lower frequency, or give perf larger buffers with -m."};
}

} // namespace heatlens::perf
