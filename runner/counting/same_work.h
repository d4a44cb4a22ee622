#pragma once

#include "runner/counting/engines.h"

// Time from one run over counts from another only means something if both did the same work.

namespace heatlens {

/// The share of the samples in the user's binaries that lie in code without counts.
struct Uncounted {
  /// In functions that have none at all.
  double functions = 0;
  /// In those that have some.
  double blocks = 0;
  /// The function with the most of either.
  std::string example;

  Uncounted(const ProfileIndex &timed, const ExactCounts &counts);
};

/// Whether the counted run took no longer than the timed one, although counting should slow it.
bool mayGoByTheClock(const ProfileIndex &timed, const CountedRun &counted);

bool haveSameTotals(const ExactCounts &one, const ExactCounts &other);

/// What shows that the two runs differed, or "" if nothing does.
std::string signOfOtherWork(const ProfileIndex &timed, const CountedRun &counted);

} // namespace heatlens
