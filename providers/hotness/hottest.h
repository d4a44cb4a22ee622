#pragma once

#include "providers/contexts/instances.h"

namespace heatlens {

struct FunctionCost {
  FunctionId function = none;
  FunctionTotals totals;
};

/// The functions with the most samples by `measure`, the hottest first. Needs no source.
std::vector<FunctionCost> hottestFunctions(const Snapshot &snapshot,
                                           uint64_t FunctionTotals::*measure, size_t limit,
                                           const Progress &progress);

/// For a recording: by the symbol that each sample is in, inlined code included, as perf reports
/// it.
std::vector<FunctionCost> hottestSymbols(const ProfileIndex &index, size_t limit);

struct HotLine {
  SourceLine place;
  uint64_t count = 0;
  FunctionId function = none; ///< None if no function starts around it.
};

/// The hottest lines of the files that hold `places`.
std::vector<HotLine> hottestLines(const Snapshot &snapshot, llvm::ArrayRef<SourceLine> places,
                                  size_t limit, const Progress &progress);

} // namespace heatlens
