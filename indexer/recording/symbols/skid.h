// A timer's interrupt waits for the instruction that is running, and reports the one that would
// come next. So a slow load's samples are found after it. They belong to the instruction before,
// by the control flow. Where several ways lead to an instruction, a loop's way back is taken more
// often than its way in, and falling through more often than a jump.
#pragma once

#include "indexer/binary/binary_file.h"
#include "indexer/binary/disassembly.h"
#include "indexer/binary/symbol_table.h"

#include <map>

namespace heatlens {

/// For each instruction, the index of the one before, or none.
std::vector<uint32_t> likeliestWays(llvm::ArrayRef<Instruction> code);

class Predecessors {
public:
  Predecessors(const BinaryFile &program, const SymbolTable &symbols);

  /// The address itself if nothing in its function is known to lead there, as at its entry.
  uint64_t of(uint64_t address);

private:
  void addFunction(const SymbolTable::Symbol &symbol);

  const BinaryFile &program_;
  const SymbolTable &symbols_;
  /// By a function's address: each of its instructions with the one before, in order.
  std::map<uint64_t, std::vector<std::pair<uint64_t, uint64_t>>> functions_;
};

} // namespace heatlens
