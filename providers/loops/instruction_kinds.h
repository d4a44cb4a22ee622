#pragma once

#include "providers/cpu/cpu_model.h"

namespace heatlens {

/// Its time depends on its operands, and samples pile up behind it even when it is cached.
bool divides(const CpuModel &model, const Instruction &instruction);
bool isVectorArithmetic(const CpuModel &model, const Instruction &instruction);
bool isScalarFloatArithmetic(const CpuModel &model, const Instruction &instruction);
/// Or a fence. LLVM takes x86's lock for an instruction of its own, so the one before matters too.
bool isAtomic(const CpuModel &model, llvm::ArrayRef<Instruction> instructions, uint32_t at);

} // namespace heatlens
