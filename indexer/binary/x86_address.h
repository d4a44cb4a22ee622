#pragma once

#include "indexer/binary/x86_registers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/MC/MCInstrDesc.h>
#include <llvm/MC/MCRegisterInfo.h>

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

/// The x86::Register that this is, or is a part of.
inline std::optional<unsigned> generalRegisterOf(llvm::MCRegister name,
                                                 const llvm::MCRegisterInfo &registers) {
  for (const llvm::MCRegister whole : registers.superregs_inclusive(name))
    if (const auto *found = llvm::find(registerNames, llvm::StringRef(registers.getName(whole)));
        found != registerNames.end())
      return found - registerNames.begin();
  return std::nullopt;
}

/// LLVM tells the size of a memory operand only in an instruction's text, in Intel's syntax.
inline uint8_t memoryWidthOf(llvm::StringRef intelText) {
  constexpr std::array<std::pair<const char *, uint8_t>, 7> sizes = {{{"zmmword ptr", 64},
                                                                      {"ymmword ptr", 32},
                                                                      {"xmmword ptr", 16},
                                                                      {"tbyte ptr", 10},
                                                                      {"qword ptr", 8},
                                                                      {"dword ptr", 4},
                                                                      {"word ptr", 2}}};
  for (const auto &[name, bytes] : sizes)
    if (intelText.contains(name))
      return bytes;
  return 1;
}

} // namespace heatlens::x86
