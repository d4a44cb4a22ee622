#pragma once

#include "providers/project/snapshot.h"

namespace heatlens {

/// Where all the counts of a profile went.
struct Accounting {
  uint64_t placed = 0;
  uint64_t lineZero = 0;
  uint64_t noSource = 0;
  uint64_t stale = 0;
  uint64_t ambiguous = 0;
  /// These two are only for a recording.
  uint64_t kernel = 0;
  uint64_t jit = 0;
  uint64_t total = 0;
  std::vector<Problem> problems;
};

/// Maps the whole program and reads the whole profile.
Accounting accountForCounts(const Snapshot &snapshot, const Progress &progress);

} // namespace heatlens
