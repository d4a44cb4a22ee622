#pragma once

#include "providers/hotness/allocation_lines.h"
#include "providers/project/current_lines.h"

/// Which lines allocate, how often and how much?
namespace heatlens {

struct AllocationsAnswer {
  struct Line : LineAllocations {
    FollowedLine now;
    /// As it was profiled.
    std::string source;
    /// Of the first few callers.
    std::vector<FollowedLine> callersNow;
  };

  IndexPointer index;
  AllocationCounts total;
  std::vector<Line> lines;
};

/// Throws unless the profile has allocations.
AllocationsAnswer askAllocations(const Snapshot &snapshot, CurrentLines &edits,
                                 const Progress &progress);

} // namespace heatlens
