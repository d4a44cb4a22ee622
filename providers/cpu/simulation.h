#pragma once

#include "indexer/support/progress.h"
#include "providers/cpu/audit.h"
#include "providers/cpu/cpu_model.h"

namespace heatlens {

/// Runs `path` as the body of a loop, 100 times as llvm-mca does. Fills in the cycles and the
/// limit. Where `audit` has measurements that contradict the model, those count. Returns how many
/// instructions it had to leave out.
size_t simulate(const CpuModel &model, llvm::ArrayRef<Instruction> instructions, const Audit *audit,
                LoopTiming &loop, const Progress &progress);

/// A load that reads what a store wrote, by their positions on a loop's path.
struct Forwarding {
  size_t store = 0;
  size_t load = 0;
  /// In iterations.
  size_t distance = 0;
};

/// The cycles an iteration of the longest chain, if those loads wait for those stores.
double chainThroughMemory(const CpuModel &model, llvm::ArrayRef<Instruction> instructions,
                          llvm::ArrayRef<uint32_t> path, llvm::ArrayRef<Forwarding> forwardings);

} // namespace heatlens
