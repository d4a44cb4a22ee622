#pragma once

#include "indexer/binary/machine_code.h"

#include <llvm/MC/MCInst.h>

namespace heatlens {

struct Instruction {
  enum class Flow { Next, Call, Branch, Jump, IndirectJump, End, Invalid };

  llvm::MCInst code;
  uint64_t address = 0;
  /// As an assembler would take it.
  std::string text;
  /// The symbol that `text` ends with, if it calls or jumps to one.
  std::string callee;
  Flow flow = Flow::Next;
  /// It only aligns what follows.
  bool isPadding = false;
  uint8_t size = 0;
  /// The index of the instruction that it branches to, if that is in the function.
  uint32_t target = none;
  /// Null if it has no line.
  const CodeRow *row = nullptr;
};

/// `symbols` name what is called. The result points into `function`.
std::vector<Instruction> disassemble(const UnitCode &unit, const FunctionCode &function,
                                     llvm::ArrayRef<FunctionSymbol> symbols, bool isIntel);

/// Much quicker, since it gives no texts and no rows.
std::vector<Instruction> decodeFlow(const UnitCode &unit, const FunctionCode &function);

/// Whether it was built with -fno-omit-frame-pointer. Empty unless it is x86-64 code.
std::optional<bool> usesFramePointers(const UnitCode &unit);

} // namespace heatlens
