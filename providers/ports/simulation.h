#pragma once

#include "indexer/support/progress.h"
#include "providers/ports/cpu_model.h"

namespace heatlens {

/// Runs `path` as the body of a loop, 100 times as llvm-mca does. Fills in the cycles and the
/// limit. Returns how many instructions it had to leave out.
size_t simulate(const CpuModel &model, llvm::ArrayRef<Instruction> instructions, LoopModel &loop,
                const Progress &progress);

} // namespace heatlens
