#pragma once

#include "indexer/index/profile_index.h"
#include "indexer/support/progress.h"
#include "runner/run/run.h"

// Three ways to run a program again for exact counts. Each throws Error with the reason and the
// fix.

namespace heatlens {

struct CountedRun {
  ExactCounts counts;
  Ending ending;
  std::string lastErrors;
  /// Of a run at another speed: its executed instructions over these. 0 if there was none.
  double recount = 0;
};

/// Atomic ones are slow, but threads that run at the same moment need them.
enum class Counters : uint8_t { Plain, PlainOnOneCore, Atomic };

/// heatlens's own engine, which changes the code in the program's memory. `timed` tells the
/// binaries. Atomic counters only slow it.
CountedRun countInMemory(llvm::ArrayRef<std::string> command, const Recording &timed, Input &input,
                         Counters counters);

/// Why BOLT cannot count this command, with the fix, or "" if it can.
std::string obstacleToBolt(llvm::ArrayRef<std::string> command, const Recording &timed);
CountedRun countWithBolt(llvm::ArrayRef<std::string> command, Input &input, Counters counters,
                         const Progress &progress);

/// The same for Callgrind.
std::string obstacleToCallgrind();
CountedRun countWithCallgrind(llvm::ArrayRef<std::string> command, Input &input,
                              const Progress &progress);

/// Runs the program as it is, for its ending and its time.
Ending runUncounted(llvm::ArrayRef<std::string> command, Input &input);

/// Its path, or "".
std::string findBolt();

} // namespace heatlens
