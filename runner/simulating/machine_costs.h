#pragma once

#include <cstdint>

namespace heatlens {

/// What this machine takes for the things that LLVM's models leave out. Times are cycles.
struct MachineCosts {
  struct Level {
    /// Of a load that the next one needs.
    double latency = 0;
    /// For each line, when lines are read in order, and when many are asked for at random.
    double streamed = 0;
    double scattered = 0;
  };
  struct Cache {
    uint64_t bytes = 0;
    uint32_t ways = 0;
  };

  Cache firstCache;
  Cache secondCache;
  uint64_t lastCacheBytes = 0;
  double firstLatency = 0;
  Level second;
  Level last;
  Level memory;
  /// From when a branch is resolved until the right instructions start.
  double misprediction = 0;
  /// From a store to a load of its value: in general, and if both spell the address alike.
  double forwarding = 0;
  double renamedForwarding = 0;
  /// For a load that needs more than the store wrote.
  double blockedForwarding = 0;
  double integerOperation = 0;
  /// How far the core gets past a load that misses. That is often far less than its reorder buffer
  /// holds, since registers run out first, and a sibling thread takes half. 0 if it is not known.
  double instructionsPastMiss = 0;

  /// Measuring takes about half a second. The result stays in the cache.
  static MachineCosts ofThisMachine();
};

} // namespace heatlens
