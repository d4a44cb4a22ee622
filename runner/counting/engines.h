#pragma once

#include "indexer/index/profile_index.h"
#include "indexer/support/progress.h"
#include "runner/run/run.h"

// Two ways to run a program again for exact counts. Each throws Error with the reason and the fix.

namespace heatlens {

struct CountedRun {
  ExactCounts counts;
  Ending ending;
  std::string lastErrors;
  /// A run at another speed had the same counts.
  bool isSameAtAnySpeed = false;
};

/// Atomic ones are slow, but threads that run at the same moment need them.
enum class Counters : uint8_t { Plain, PlainOnOneCore, Atomic };

/// Why BOLT cannot count this command, with the fix, or "" if it can.
std::string obstacleToBolt(llvm::ArrayRef<std::string> command, const Recording &timed);
CountedRun countWithBolt(llvm::ArrayRef<std::string> command, Input &input, Counters counters,
                         const Progress &progress);

/// The same for Callgrind.
std::string obstacleToCallgrind();
CountedRun countWithCallgrind(llvm::ArrayRef<std::string> command, Input &input,
                              const Progress &progress);

} // namespace heatlens
