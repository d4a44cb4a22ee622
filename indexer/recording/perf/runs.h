#pragma once

#include "indexer/recording/perf/header.h"

#include <unordered_map>

namespace heatlens::perf {

/// Tells the runs of a repeated program apart, by the times in the recorder's notes. A recording
/// of release 0.1.0 has a shell loop in their place. Each child of the loop is one run, with all
/// that it starts.
class Runs {
public:
  explicit Runs(const Header &header);

  void add(const Record &record);

  /// From 0. None for the loop's own samples.
  uint32_t runOf(uint32_t process, uint64_t time) const;
  bool isRepeated() const { return hasLoop_ || noted_.size() > 1; }
  uint32_t count() const { return std::max({1U, count_, uint32_t(noted_.size())}); }
  /// Without notes, from the first record to the last.
  uint64_t wallNanoseconds() const;
  /// What was recorded, as far as perf's command line tells.
  const std::vector<std::string> &command() const { return command_; }

  /// Whether it was attached to what was running already.
  bool isWindow() const;

  void noteTime(uint64_t time) {
    firstTime_ = std::min(firstTime_, time ? time : UINT64_MAX);
    lastTime_ = std::max(lastTime_, time);
  }

private:
  const Header &header_;
  std::vector<std::string> command_;
  llvm::ArrayRef<RecorderNotes::Run> noted_;
  bool hasLoop_ = false;
  /// The ids after -p or -t in the command line. Such a flag may also be the program's own.
  std::set<uint32_t> attachedIds_;
  bool hasAttachedId_ = false;
  std::optional<uint32_t> loop_;
  uint32_t count_ = 0;
  std::unordered_map<uint32_t, uint32_t> runs_;
  uint64_t firstTime_ = UINT64_MAX;
  uint64_t lastTime_ = 0;
};

} // namespace heatlens::perf
