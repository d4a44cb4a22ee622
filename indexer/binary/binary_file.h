#pragma once

#include "indexer/binary/code_layout.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Object/ObjectFile.h>

#include <string>

namespace heatlens {

/// An executable, library or object file. It is mapped, so only hold it briefly or in a worker.
class BinaryFile {
public:
  explicit BinaryFile(const std::string &path);

  const llvm::object::ObjectFile &object() const { return *binary_.getBinary(); }
  /// Empty if there is no such section.
  llvm::StringRef section(llvm::StringRef name) const;
  /// In hexadecimal. Empty if there is none.
  std::string buildId() const;
  /// In this very file. findDebugFile() looks further.
  bool hasDebugInfo() const;
  /// False for what `objcopy --only-keep-debug` writes.
  bool hasCode() const;
  /// For a file without code, that of the program that it was split from.
  CodeLayout codeLayout() const;
  /// The end of the section of code that has this address, or else the address.
  uint64_t codeEnd(uint64_t address) const;
  /// Empty if no section has them.
  llvm::StringRef bytesAt(uint64_t address, uint64_t size) const;
  bool hasProbes() const { return !section(".pseudo_probe_desc").empty(); }

  using SymbolVisitor =
      llvm::function_ref<void(llvm::StringRef name, uint64_t address, uint64_t size)>;
  void forEachFunction(SymbolVisitor visit) const;
  /// The symbol of the variable that has this address, or "".
  std::string variableAt(uint64_t address) const;
  /// The names of the functions that another definition may replace.
  llvm::DenseSet<llvm::StringRef> weakNames() const;
  /// The symbols in code that have no type, as assembly without `.type` leaves them.
  void forEachLabel(SymbolVisitor visit) const;

private:
  llvm::object::OwningBinary<llvm::object::ObjectFile> binary_;
};

/// Whether `start`, the first bytes of a file, are those of an executable or a shared library.
bool looksLikeProgram(llvm::StringRef start);

} // namespace heatlens
