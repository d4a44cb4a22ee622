#pragma once

#include "indexer/recording/waits/wait_log.h"

#include <map>

namespace heatlens {

/// Adds up where the threads were that some waits were for.
///
/// A holder that was waiting too was seen there. One that was running cannot be seen without
/// stopping it, so its samples from the time of the wait stand in.
class HolderTally {
public:
  explicit HolderTally(const WaitLog &log) : log_(log) {}

  /// `time` is what the wait stands for.
  void add(const SeenWait &wait, double time);
  /// Their stacks are the log's.
  std::vector<RecordedHolder> holders() const;

private:
  const WaitLog &log_;
  /// By stack.
  std::map<uint32_t, double> waiting_;
  std::map<uint32_t, double> sampled_;
  double running_ = 0;
  /// The part of that in waits during which the holder has a sample.
  double covered_ = 0;
  size_t samples_ = 0;
};

} // namespace heatlens
