#include "indexer/binary/binary_file.h"

#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/BuildID.h>
#include <llvm/Object/ELFObjectFile.h>

namespace heatlens {
namespace {

/// Splitting loses the offsets. A linker puts each segment at the first one that fits its address.
CodeLayout layoutBeforeSplit(const llvm::object::ELF64LEFile &elf) {
  CodeLayout layout;
  uint64_t offset = 0;
  for (const auto &segment : llvm::expectedToOptional(elf.program_headers())
                                 .value_or(llvm::object::ELF64LEFile::Elf_Phdr_Range())) {
    if (segment.p_type != llvm::ELF::PT_LOAD)
      continue;
    offset =
        llvm::alignTo(offset, std::max<uint64_t>(1, segment.p_align), uint64_t(segment.p_vaddr));
    if (segment.p_flags & llvm::ELF::PF_X)
      layout.parts.push_back({segment.p_vaddr, offset, segment.p_memsz});
    offset += segment.p_memsz;
  }
  return layout;
}

} // namespace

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

bool BinaryFile::hasDebugInfo() const {
  return !section(".debug_info").empty() || !section(".zdebug_info").empty() ||
         !section("__debug_info").empty();
}

bool BinaryFile::hasCode() const {
  return llvm::any_of(object().sections(), [](const llvm::object::SectionRef &section) {
    return section.isText() && !section.isVirtual();
  });
}

CodeLayout BinaryFile::codeLayout() const {
  CodeLayout layout;
  if (!llvm::isa<llvm::object::ELFObjectFileBase>(object()))
    return layout;
  if (const auto *elf = llvm::dyn_cast<llvm::object::ELF64LEObjectFile>(&object());
      elf && !hasCode())
    return layoutBeforeSplit(elf->getELFFile());
  for (const llvm::object::ELFSectionRef section : object().sections())
    if (section.isText())
      layout.parts.push_back({section.getAddress(), section.getOffset(), section.getSize()});
  return layout;
}

uint64_t BinaryFile::codeEnd(uint64_t address) const {
  for (const llvm::object::SectionRef &section : object().sections())
    if (section.isText() && address - section.getAddress() < section.getSize())
      return section.getAddress() + section.getSize();
  return address;
}

llvm::StringRef BinaryFile::bytesAt(uint64_t address, uint64_t size) const {
  for (const llvm::object::SectionRef &section : object().sections())
    if (section.isText() && address - section.getAddress() < section.getSize())
      return orFail(section.getContents(), object().getFileName())
          .substr(address - section.getAddress(), size);
  return {};
}

std::string BinaryFile::variableAt(uint64_t address) const {
  const auto hasAddress = [&](const llvm::object::SectionRef &section) {
    return address - section.getAddress() < section.getSize();
  };
  if (const auto *elf = llvm::dyn_cast<llvm::object::ELFObjectFileBase>(&object());
      elf && llvm::any_of(elf->sections(), hasAddress))
    for (const llvm::object::ELFSymbolRef symbol : elf->symbols())
      if (const auto start = llvm::expectedToOptional(symbol.getAddress());
          symbol.getELFType() == llvm::ELF::STT_OBJECT && start &&
          address - *start < symbol.getSize())
        return llvm::expectedToOptional(symbol.getName()).value_or("").str();
  return "";
}

void BinaryFile::forEachFunction(SymbolVisitor visit) const {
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

llvm::DenseSet<llvm::StringRef> BinaryFile::weakNames() const {
  llvm::DenseSet<llvm::StringRef> names;
  for (const llvm::object::SymbolRef &symbol : object().symbols())
    if (llvm::expectedToOptional(symbol.getFlags()).value_or(0) & llvm::object::SymbolRef::SF_Weak)
      names.insert(llvm::expectedToOptional(symbol.getName()).value_or(""));
  return names;
}

void BinaryFile::forEachLabel(SymbolVisitor visit) const {
  const auto *elf = llvm::dyn_cast<llvm::object::ELFObjectFileBase>(&object());
  if (!elf)
    return;
  for (const llvm::object::ELFSymbolRef symbol : elf->symbols()) {
    if (symbol.getELFType() != llvm::ELF::STT_NOTYPE)
      continue;
    const auto name = llvm::expectedToOptional(symbol.getName());
    const auto address = llvm::expectedToOptional(symbol.getAddress());
    const auto section = llvm::expectedToOptional(symbol.getSection());
    // "$x" tells code from data on Arm, and ".L" is local to a function.
    if (name && address && section && *section != elf->section_end() && (*section)->isText() &&
        !name->empty() && !name->starts_with("$") && !name->starts_with("."))
      visit(*name, *address, symbol.getSize());
  }
}

bool looksLikeProgram(llvm::StringRef start) {
  const llvm::file_magic magic = llvm::identify_magic(start);
  return magic == llvm::file_magic::elf_executable || magic == llvm::file_magic::elf_shared_object;
}

} // namespace heatlens
