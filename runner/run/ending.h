#pragma once

#include <string>

namespace heatlens {

/// How a run ended, and what it took.
struct Ending {
  /// As a shell has it: 128 and the number, after a signal.
  int status = 0;
  /// The one that ended it, or 0.
  int signal = 0;
  /// With that of all its descendants that have ended.
  double cpuSeconds = 0;
  double wallSeconds = 0;

  static Ending of(int waitStatus);
  bool isCrash() const;
  /// "crashed with SIGSEGV (Segmentation fault)", "ended with status 3".
  std::string description() const;
};

} // namespace heatlens
