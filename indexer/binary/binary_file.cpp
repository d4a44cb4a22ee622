#include "indexer/binary/binary_file.h"

#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/BuildID.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/CRC.h>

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

std::string BinaryFile::buildId() const {
  return llvm::toHex(llvm::object::getBuildID(&object()), /*LowerCase=*/true);
}

std::optional<std::string> BinaryFile::debugFilePath() const {
  std::string path = object().getFileName().str();
  if (!section(".debug_info").empty() || !section(".zdebug_info").empty() ||
      !section("__debug_info").empty())
    return path;
  const std::string folder = llvm::sys::path::parent_path(canonicalPath(path)).str();
  const std::string system = "/usr/lib/debug";
  if (const auto id = llvm::object::getBuildID(&object()); id.size() > 1)
    if (auto found = llvm::object::BuildIDFetcher({folder, system}).fetch(id))
      return found;
  const llvm::StringRef link = section(".gnu_debuglink");
  const llvm::StringRef name = link.split('\0').first;
  if (name.empty() || link.size() < sizeof(uint32_t))
    return std::nullopt;
  for (const std::string &place : {folder, folder + "/.debug", system + folder})
    if (const auto file = llvm::MemoryBuffer::getFile(joinPath(place, name));
        file && llvm::crc32(llvm::arrayRefFromStringRef((*file)->getBuffer())) ==
                    llvm::support::endian::read32le(link.end() - sizeof(uint32_t)))
      return joinPath(place, name);
  return std::nullopt;
}

llvm::StringRef BinaryFile::bytesAt(uint64_t address, uint64_t size) const {
  for (const llvm::object::SectionRef &section : object().sections())
    if (section.isText() && address - section.getAddress() < section.getSize())
      return orFail(section.getContents(), object().getFileName())
          .substr(address - section.getAddress(), size);
  return {};
}

void BinaryFile::forEachFunction(
    llvm::function_ref<void(llvm::StringRef, uint64_t, uint64_t)> visit) const {
  const auto *elf = llvm::dyn_cast<llvm::object::ELFObjectFileBase>(&object());
  const auto add = [&](const llvm::object::SymbolRef &symbol) {
    const auto name = llvm::expectedToOptional(symbol.getName());
    const auto address = llvm::expectedToOptional(symbol.getAddress());
    const auto section = llvm::expectedToOptional(symbol.getSection());
    if (name && address && section && *section != object().section_end() &&
        llvm::expectedToOptional(symbol.getType()) == llvm::object::SymbolRef::ST_Function)
      visit(*name, *address, elf ? llvm::object::ELFSymbolRef(symbol).getSize() : 0);
  };
  llvm::for_each(object().symbols(), add);
  if (elf && object().symbols().empty())
    llvm::for_each(elf->getDynamicSymbolIterators(), add);
}

bool looksLikeProgram(llvm::StringRef start) {
  const llvm::file_magic magic = llvm::identify_magic(start);
  return magic == llvm::file_magic::elf_executable || magic == llvm::file_magic::elf_shared_object;
}

} // namespace heatlens
