#pragma once

#include "indexer/support/progress.h"
#include "runner/child.h"

namespace heatlens {

struct PerfRequest {
  /// Empty to attach.
  std::vector<std::string> command;
  unsigned repeat = 1;
  pid_t process = 0;
  /// For attaching. 0 is until Ctrl+C, or until the process ends.
  double seconds = 0;

  std::string event;
  /// 0 for the usual one of the way to unwind.
  unsigned frequency = 0;
  /// "fp", "dwarf", or "" for the best here.
  std::string callGraph;
  /// Records the last taken branches, in place of time.
  bool takesBranches = false;
  /// For branches that are traced in software: the most slowdown, in percent. 0 is no bound.
  double overhead = 0;
  /// Sends the program's output to standard error.
  bool reservesOutput = false;
};

/// Samples a program with perf.
class PerfRecorder {
public:
  /// Throws, with the fix, unless perf can record this here.
  PerfRecorder(PerfRequest request, const Progress &progress);

  /// Returns how the program ended.
  Ending record(const std::string &output) const;

private:
  void chooseFlags(const Progress &progress);
  std::vector<std::string> subject() const;

  const PerfRequest request_;
  const std::string perf_;
  std::vector<std::string> flags_;
};

} // namespace heatlens
