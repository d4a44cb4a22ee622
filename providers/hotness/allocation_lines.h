// An allocation is on the innermost line of the user's on its stack, as a sample's cost is.
#pragma once

#include "providers/project/snapshot.h"

namespace heatlens {

struct LineAllocations {
  struct Caller {
    SourceLine line;
    uint64_t count = 0;
  };

  SourceLine line;
  AllocationCounts counts;
  /// The user's lines that called its function, which may be a mere wrapper of `malloc`. The one
  /// with the most comes first.
  std::vector<Caller> callers;
};

struct AllocationLines {
  /// Under the pin, with those that have no line of the user's.
  AllocationCounts total;
  /// The one with the most comes first.
  std::vector<LineAllocations> lines;
};
AllocationLines allocationsByLine(const Snapshot &snapshot, const Progress &progress);

/// What is worth saying about a line's allocations.
struct AllocationMarks {
  bool isTemporary = false;
  bool regrows = false;
  bool holdsPeak = false;

  static AllocationMarks of(const AllocationCounts &line, const AllocationCounts &total);
};

/// Whether it is shown unasked.
bool isNotable(const AllocationCounts &line, const AllocationCounts &total);

} // namespace heatlens
