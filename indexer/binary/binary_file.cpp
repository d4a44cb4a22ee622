#include "indexer/binary/binary_file.h"

#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <llvm/BinaryFormat/Magic.h>

namespace heatlens {

BinaryFile::BinaryFile(const std::string &path) {
  const InputFile checked(path);
  binary_ = orFail(llvm::object::ObjectFile::createObjectFile(path), path);
}

llvm::StringRef BinaryFile::section(llvm::StringRef name) const {
  for (const llvm::object::SectionRef &section : object().sections())
    if (llvm::expectedToOptional(section.getName()) == name)
      return orFail(section.getContents(), object().getFileName());
  return {};
}

bool BinaryFile::hasDebugInfo() const {
  return !section(".debug_info").empty() || !section(".zdebug_info").empty() ||
         !section("__debug_info").empty();
}

void BinaryFile::forEachFunction(llvm::function_ref<void(llvm::StringRef, uint64_t)> visit) const {
  for (const llvm::object::SymbolRef &symbol : object().symbols()) {
    const auto name = llvm::expectedToOptional(symbol.getName());
    const auto address = llvm::expectedToOptional(symbol.getAddress());
    const auto section = llvm::expectedToOptional(symbol.getSection());
    if (name && address && section && *section != object().section_end() &&
        llvm::expectedToOptional(symbol.getType()) == llvm::object::SymbolRef::ST_Function)
      visit(*name, *address);
  }
}

bool looksLikeProgram(llvm::StringRef start) {
  const llvm::file_magic magic = llvm::identify_magic(start);
  return magic == llvm::file_magic::elf_executable || magic == llvm::file_magic::elf_shared_object;
}

} // namespace heatlens
