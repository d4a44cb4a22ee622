#pragma once

#include "indexer/binary/binary_file.h"
#include "indexer/binary/disassembly.h"
#include "indexer/binary/symbol_table.h"
#include "indexer/profile/exact_counts.h"

namespace heatlens {

/// Puts an engine's counts on the functions of a binary.
class CountedBinary {
public:
  explicit CountedBinary(const std::string &path) : file(path), symbols(file), path_(path) {}

  std::vector<Instruction> decode(const SymbolTable::Symbol &symbol) const;
  /// `counts` has one for each of the instructions.
  void addFunction(const SymbolTable::Symbol &symbol, llvm::ArrayRef<Instruction> code,
                   llvm::ArrayRef<uint64_t> counts);
  /// After the function that it comes from, or with 0 that it goes to.
  void addJump(const CountedSpan &jump);
  CountedModule finish();

  const BinaryFile file;
  const SymbolTable symbols;

private:
  const std::string path_;
  std::map<uint64_t, CountedFunction> functions_;
};

} // namespace heatlens
