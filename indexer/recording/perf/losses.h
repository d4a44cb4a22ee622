#pragma once

#include "indexer/recording/perf/format.h"
#include "indexer/support/problem.h"

#include <map>

namespace heatlens::perf {

/// The samples that the kernel dropped or did not take.
class Losses {
public:
  /// Takes records of losses and of throttling, and ignores others.
  void add(const Record &record);
  /// `gap` is the time since the same thread's last sample.
  void addSample(uint64_t gap) {
    ++samples_;
    sampledTime_ += std::min(gap, longestTick);
  }
  uint64_t samples() const { return samples_; }
  void report(std::vector<Problem> &problems) const;

private:
  /// Throttling ends at the next timer tick, unless the thread sleeps first.
  static constexpr uint64_t longestTick = 10'000'000;

  uint64_t samples_ = 0;
  uint64_t sampledTime_ = 0;
  uint64_t lostRecords_ = 0;
  uint64_t lostSamples_ = 0;
  uint64_t throttles_ = 0;
  uint64_t throttledTime_ = 0;
  std::map<uint64_t, uint64_t> throttledSince_;
};

} // namespace heatlens::perf
