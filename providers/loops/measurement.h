#pragma once

#include "providers/cpu/costs.h"

#include <optional>

namespace heatlens {

/// What a loop did cost, by time and exact counts, and why.
struct LoopMeasurement {
  enum class Cause { Unknown, Core, Memory, Branches, StoreToLoad, Calls };

  /// In one run.
  uint64_t iterations = 0;
  uint64_t entries = 0;
  /// These have its inner loops and its calls too.
  double nanoseconds = 0;
  /// 0 if there are too few samples to tell.
  double cycles = 0;
  /// As a fraction of that.
  double error = 0;
  /// The model's, for the ways that were taken, if all is cached and predicted.
  double idealCycles = 0;

  Cause cause = Cause::Unknown;
  /// The row that is to blame, or none.
  uint32_t culprit = none;
  /// Fractions of the program's time: all of the loop, and what its cause adds.
  double share = 0;
  double saving = 0;
  /// Its time is mostly that of an inner loop, whose cause this is.
  bool isInherited = false;

  /// For the core: what bounds it. Empty if no one thing does.
  std::optional<LoopLimit> bound;
  bool isBoundByDivider = false;
  bool hasVectorCode = false;
  /// For memory: about how many bytes the culprit ranges over, or 0.
  uint64_t footprint = 0;
  bool isSequential = false;
  bool faultsPages = false;
  /// For a load after a store: it needs more than the store wrote.
  bool isWiderThanStore = false;
};

} // namespace heatlens
