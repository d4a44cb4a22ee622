#pragma once

#include "providers/cpu/costs.h"
#include "providers/loops/breakdown.h"

namespace heatlens {

/// Why some code takes its time.
struct Causes {
  struct Culprit {
    /// The row that is most to blame, or none.
    uint32_t row = none;
    /// The evidence is of what that row calls.
    bool isInCallee = false;
    /// For one execution of it. Empty without a simulation.
    SimulatedInstruction simulated;
  };

  Breakdown breakdown;
  /// By Cause.
  std::array<Culprit, causeCount> culprits;
  /// Of the kernel's part, how much supplies new pages.
  double inPageFaults = 0;
  bool isSimulated = false;

  const Culprit &culpritOf(Cause cause) const { return culprits[size_t(cause)]; }
};

/// What a loop did cost, and why. The same serves for a function's code outside its loops, of which
/// each call is an iteration.
struct LoopMeasurement {
  /// In one run. Without exact counts they follow from the simulated cycles, and entries are 0.
  uint64_t iterations = 0;
  uint64_t entries = 0;
  bool isCounted = true;
  /// These have its inner loops and its calls too.
  double nanoseconds = 0;
  /// 0 if there are too few samples to tell.
  double cycles = 0;
  /// As a fraction of that.
  double error = 0;
  /// The model's, for the ways that were taken, if all is cached and predicted.
  double idealCycles = 0;

  /// Fractions of the program's time: all of the loop, and what is in no inner loop and no call.
  double share = 0;
  double selfShare = 0;
  /// For each of those two. Empty if there are too few samples.
  std::optional<Causes> causes;
  std::optional<Causes> selfCauses;
  /// Its time is mostly that of its inner loops.
  bool isInherited = false;

  /// For the core: what bounds it. Empty if no one thing does.
  std::optional<LoopLimit> bound;
  bool isBoundByDivider = false;
  bool hasVectorCode = false;

  Cause cause() const { return causes ? causes->breakdown.largest() : Cause::Unknown; }
  uint32_t culprit() const { return causes ? causes->culpritOf(cause()).row : none; }
};

} // namespace heatlens
