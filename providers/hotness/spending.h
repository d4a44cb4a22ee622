// What a recording's time was spent on, by the user's line that brought it about.
#pragma once

#include "providers/project/snapshot.h"

namespace heatlens {

struct LineSpending {
  enum class Kind { OwnCode, Library, Allocator, PageFaults, Kernel };

  Kind kind = Kind::OwnCode;
  SourceLine line;
  uint64_t time = 0;
  /// What the line called, for most of that time. None for its own code.
  FunctionId callee = none;
  /// The function of the symbol table in which most of it was spent.
  FunctionId symbol = none;
};

/// The costliest comes first. A tiny inlined accessor counts for its caller's line. Lines with less
/// than `leastShare` may be left out.
std::vector<LineSpending> spendingByLine(const Snapshot &snapshot, double leastShare,
                                         const Progress &progress);

} // namespace heatlens
