#pragma once

#include "indexer/recording/perf/header.h"

#include <unordered_map>

namespace heatlens::perf {

/// `record --repeat` runs the program from a shell loop with this name, which perf saves with its
/// command line. The count and the program follow it.
constexpr llvm::StringLiteral repeatMarker = "heatlens-runs";

/// Tells the runs of a repeated program apart. Each child of the loop is one, with all that it
/// starts.
class Runs {
public:
  explicit Runs(const Header &header);

  void add(const Record &record);

  /// From 0. None for the loop's own samples.
  uint32_t runOf(uint32_t process) const;
  bool isRepeated() const { return isRepeated_; }
  uint32_t count() const { return std::max(1U, count_); }
  /// From the first record to the last.
  uint64_t wallNanoseconds() const { return lastTime_ - std::min(firstTime_, lastTime_); }
  /// What was recorded, as far as perf's command line tells.
  const std::vector<std::string> &command() const { return command_; }

  void noteTime(uint64_t time) {
    firstTime_ = std::min(firstTime_, time ? time : UINT64_MAX);
    lastTime_ = std::max(lastTime_, time);
  }

private:
  const Header &header_;
  std::vector<std::string> command_;
  bool isRepeated_ = false;
  std::optional<uint32_t> loop_;
  uint32_t count_ = 0;
  std::unordered_map<uint32_t, uint32_t> runs_;
  uint64_t firstTime_ = UINT64_MAX;
  uint64_t lastTime_ = 0;
};

} // namespace heatlens::perf
