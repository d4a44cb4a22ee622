#pragma once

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
  /// The file with its DWARF: itself, or one that its build id or .gnu_debuglink names.
  std::optional<std::string> debugFilePath() const;
  bool hasDebugInfo() const { return debugFilePath().has_value(); }
  /// Empty if no section has them.
  llvm::StringRef bytesAt(uint64_t address, uint64_t size) const;
  bool hasProbes() const { return !section(".pseudo_probe_desc").empty(); }
  void forEachFunction(
      llvm::function_ref<void(llvm::StringRef name, uint64_t address, uint64_t size)> visit) const;

private:
  llvm::object::OwningBinary<llvm::object::ObjectFile> binary_;
};

/// Whether `start`, the first bytes of a file, are those of an executable or a shared library.
bool looksLikeProgram(llvm::StringRef start);

} // namespace heatlens
