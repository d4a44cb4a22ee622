#pragma once

#include "indexer/binary/build_jobs.h"

#include "indexer/profile/exact_counts.h"
#include <vector>

namespace heatlens {

/// What the branch records of a program add up to, by the addresses that the linker gave.
struct BranchCounts {
  /// Code that ran straight on, with the instruction at `to`.
  std::vector<CountedSpan> runs;
  /// `from` is 0 for a jump from outside.
  std::vector<CountedSpan> jumps;
};

/// Gives a sample profile as text. As in llvm-profgen's, a line has the count of its hottest
/// instruction, and a total counts each byte of code.
struct CountBranches {
  Build build;
  BranchCounts counts;

  using Result = std::string;
  static constexpr const char *name = "count-branches";
  JobPlan plan() const { return planFor(build, /*isCached=*/false); }
  Result run(JobTrace &) const;
};

/// Gives the addresses back, with 0 for each that is in no unit of the debug information.
struct KeepDescribed {
  Build build;
  std::vector<uint64_t> addresses;

  using Result = std::vector<uint64_t>;
  static constexpr const char *name = "keep-described";
  JobPlan plan() const { return planFor(build, /*isCached=*/false); }
  Result run(JobTrace &) const;
};

} // namespace heatlens
