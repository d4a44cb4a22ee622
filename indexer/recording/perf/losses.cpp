#include "indexer/recording/perf/losses.h"

#include "indexer/profile/record.h"
#include "indexer/recording/stacks/sample_choice.h"
#include "indexer/support/units.h"

namespace heatlens::perf {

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
  problems.push_back(Problem::of(severityOfLoss(share), Problem::Code::Throttled, throttles_,
                                 sampledTime_ ? share : -1));
}

} // namespace heatlens::perf
