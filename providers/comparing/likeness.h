// Two figures only give a verdict if they measure the same thing, of the same work. Otherwise the
// difference says nothing about the code: a run that fails early is "faster", and so is one whose
// kernel time could not be sampled.
#pragma once

#include "indexer/index/profile_index.h"

namespace heatlens {

/// All that decides whether a profile can be compared with another.
struct Conditions {
  Metric metric;
  /// Without the program, whose name may differ. Empty if they are not known.
  std::optional<std::vector<std::string>> arguments;
  /// It is some seconds out of the life of a running process.
  bool isWindow = false;
  /// Empty if it is not known.
  std::optional<int> status;
  /// By a crash, a signal or Ctrl+C.
  bool wasCutShort = false;
  /// Of one run.
  double sampled = 0;
  std::optional<double> notSampled;
  /// Counting its allocations has slowed it.
  bool countedAllocations = false;

  static Conditions of(const ProfileIndex &index);
};

/// Why there is no verdict.
struct Unlikeness {
  enum class Reason {
    OtherUnit,
    OtherEvent,
    Window,
    CutShort,
    OtherStatus,
    OtherArguments,
    KernelInOne,
    KernelMoved,
    AllocationsInOne
  };

  Reason reason;
  Conditions base;
  Conditions current;

  /// The work was the same, as far as is known.
  bool isOnlyOfSampling() const {
    return reason == Reason::KernelInOne || reason == Reason::KernelMoved;
  }
};

/// Empty if they are of like with like.
std::optional<Unlikeness> unlikenessOf(const Conditions &base, const Conditions &current);

} // namespace heatlens
