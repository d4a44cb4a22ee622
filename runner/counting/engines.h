#pragma once

#include "indexer/profile/profile_index.h"
#include "indexer/support/progress.h"
#include "runner/child.h"

// Two ways to run a program again for exact counts. Each throws Error with the reason and the fix.

namespace heatlens {

struct CountedRun {
  ExactCounts counts;
  Ending ending;
  /// A run at another speed had the same counts.
  bool isSameAtAnySpeed = false;
};

/// Atomic ones are slow, but more than one thread needs them.
enum class Counters : uint8_t { Plain, Atomic };

/// Why BOLT cannot count this command, with the fix, or "" if it can.
std::string obstacleToBolt(llvm::ArrayRef<std::string> command, const Recording &timed);
CountedRun countWithBolt(llvm::ArrayRef<std::string> command, Counters counters,
                         const Progress &progress);

/// The same for Callgrind.
std::string obstacleToCallgrind();
CountedRun countWithCallgrind(llvm::ArrayRef<std::string> command, const Progress &progress);

} // namespace heatlens
