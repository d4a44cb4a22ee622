#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/MC/MCInstrDesc.h>

#include <optional>

namespace heatlens::x86 {

/// A memory operand is five of LLVM's, in this order.
enum AddressPart : unsigned { Base, Scale, Index, Displacement, Segment, AddressParts };

inline std::optional<unsigned> firstMemoryOperand(const llvm::MCInstrDesc &description) {
  for (const auto &[position, operand] : llvm::enumerate(description.operands()))
    if (operand.OperandType == llvm::MCOI::OPERAND_MEMORY)
      return position;
  return std::nullopt;
}

} // namespace heatlens::x86
