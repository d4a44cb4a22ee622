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

} // namespace heatlens
