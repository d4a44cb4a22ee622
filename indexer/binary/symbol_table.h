#pragma once

#include "indexer/binary/binary_file.h"

#include <llvm/Support/Allocator.h>

namespace heatlens {

/// The functions of a binary, by address. A label of assembly that is in no function counts as
/// one, and lasts until the next symbol.
class SymbolTable {
public:
  struct Symbol {
    uint64_t address = 0;
    uint64_t size = 0;
    llvm::StringRef name;
  };

  /// The names point into `file`.
  explicit SymbolTable(const BinaryFile &file);

  /// Names the stubs through which `program` calls other libraries: "memcpy@plt".
  void addStubs(const BinaryFile &program);

  llvm::ArrayRef<Symbol> all() const { return symbols_; }
  llvm::ArrayRef<Symbol> startingAt(uint64_t address) const;
  /// The names of the function that has this address.
  llvm::ArrayRef<Symbol> around(uint64_t address) const;

  /// Of a function's names, the one that its debug information has, or else the plainest.
  static const Symbol &best(llvm::ArrayRef<Symbol> aliases, llvm::StringRef debugName);

private:
  std::vector<Symbol> symbols_;
  /// Copies share it.
  std::shared_ptr<llvm::BumpPtrAllocator> stubNames_ = std::make_shared<llvm::BumpPtrAllocator>();
};

} // namespace heatlens
