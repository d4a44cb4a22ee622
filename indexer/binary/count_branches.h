#pragma once

#include "indexer/binary/debug_files.h"

#include <vector>

namespace heatlens {

/// What the branch records of a program add up to, by the addresses that the linker gave.
struct BranchCounts {
  struct Entry {
    uint64_t from = 0;
    uint64_t to = 0;
    uint64_t count = 0;
  };

  /// Code that ran straight on, with the instruction at `to`.
  std::vector<Entry> runs;
  /// `from` is 0 for a jump from outside.
  std::vector<Entry> jumps;
};

/// Only for a worker. Gives a sample profile as text. As in llvm-profgen's, a line has the count of
/// its hottest instruction, and a total counts each byte of code.
std::string countBranches(const Build &build, const BranchCounts &counts);

} // namespace heatlens
