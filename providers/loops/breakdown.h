// Splits the measured time of some code among its causes.
//
// Samples tell directly what calls, atomics and the kernel take. The rest is compared with the
// simulation, whose scenarios say what branches, memory and stores add to the core's own time. The
// simulation cannot know whether a miss went to the last cache or to main memory, so there the
// samples decide. A small disagreement is spread over all parts. Time beyond that is unexplained,
// and a simulation that is much too slow is said to be wrong.
#pragma once

#include "indexer/profile/simulated.h"

#include <array>
#include <optional>

namespace heatlens {

enum class Cause : uint8_t { Core, Memory, Branches, StoreToLoad, Atomics, Calls, Kernel, Unknown };
constexpr size_t causeCount = size_t(Cause::Unknown) + 1;

/// Main memory may be this many times as costly as simulated. Larger data makes the TLB's misses
/// longer, a real core overlaps fewer misses, and other programs use the memory too.
constexpr double farthestMemory = 4;

/// All figures are in one unit of time, for the same work.
struct TimeEvidence {
  // Measured. These four add up to the whole.
  double own = 0;
  double atomics = 0;
  double calls = 0;
  double kernel = 0;

  /// What `own` should be, by Scenario. Empty if the traces hardly saw this code.
  std::optional<std::array<double, ScenarioCount>> simulated;
  /// Of the difference between far and near memory: as much as the samples show at those very
  /// misses.
  double seenOfFarMemory = 0;
  /// In place of the simulation: what `own` should be if all is cached and predicted, or 0.
  double modelledCore = 0;
};

struct Breakdown {
  /// By Cause. They add up to 1.
  std::array<double, causeCount> shares = {};
  /// Of the unknown share, that in which misses and mispredictions wait at once.
  double overlap = 0;
  /// The simulated time over the measured one, if that is too far above 1. Otherwise 0.
  double modelExcess = 0;

  double operator[](Cause cause) const { return shares[size_t(cause)]; }
  bool isMostlyOverlap() const { return overlap > (*this)[Cause::Unknown] / 2; }
  Cause largest() const;
  /// The largest comes first.
  std::array<Cause, causeCount> inOrder() const;
};

Breakdown breakDown(const TimeEvidence &evidence);

} // namespace heatlens
