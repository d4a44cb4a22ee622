#pragma once

#include "indexer/codegen/allocation.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/CodeGen/RegAllocEvictionAdvisor.h>

// LLVM's own advisor evicts by spill weight. A policy scales each weight by the range's features
// while that advisor decides. So what may be evicted is still LLVM's rule, and a policy of zeros is
// exactly the default. heatlens and its plugin for Clang share this file, which needs only LLVM.

namespace heatlens {

/// What a function's ranges are measured in.
struct RangeMeter {
  const llvm::MachineFunction &function;
  const llvm::LiveIntervals &intervals;
  const llvm::MachineLoopInfo &loops;
  const llvm::MachineBlockFrequencyInfo &frequencies;

  RangeFeatures measure(const llvm::LiveInterval &range, const llvm::VirtRegMap &assigned) const;
};

/// With no weights, it is LLVM's default advisor.
std::unique_ptr<llvm::RegAllocEvictionAdvisor>
makePolicyAdvisor(const llvm::MachineFunction &function, const llvm::RAGreedy &allocator,
                  const llvm::MachineBlockFrequencyInfo &frequencies,
                  const llvm::MachineLoopInfo &loops, std::vector<double> weights);

using AdvisorMaker = std::unique_ptr<llvm::RegAllocEvictionAdvisor> (*)(
    const llvm::MachineFunction &, const llvm::RAGreedy &, const llvm::MachineBlockFrequencyInfo &,
    const llvm::MachineLoopInfo &);
/// Added to a code generator's passes, it takes the place of LLVM's choice of an advisor.
llvm::Pass *makeAdvisorAnalysis(AdvisorMaker make);

} // namespace heatlens
