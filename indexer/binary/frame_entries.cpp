#include "indexer/binary/frame_entries.h"

#include "indexer/support/error.h"

#include <llvm/DebugInfo/DWARF/DWARFDataExtractor.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugFrame.h>

namespace heatlens {
namespace {

struct Section {
  uint64_t address = 0;
  llvm::DWARFDataExtractor data;
};

Section sectionNamed(const BinaryFile &file, llvm::StringRef name) {
  uint64_t address = 0;
  for (const llvm::object::SectionRef section : file.object().sections())
    if (llvm::expectedToOptional(section.getName()) == name)
      address = section.getAddress();
  return {address, {file.section(name), /*IsLittleEndian=*/true, sizeof address}};
}

/// Reads a function's table of call sites. Returns false if that is not all there.
bool addLandingPads(const Section &tables, uint64_t table, uint64_t function,
                    std::vector<uint64_t> &pads) {
  const llvm::DWARFDataExtractor &data = tables.data;
  uint64_t at = table - tables.address;
  if (!data.isValidOffset(at))
    return false;
  const auto pointer = [&](uint8_t encoding) {
    return data.getEncodedPointer(&at, encoding, tables.address + at);
  };
  const uint64_t base = pointer(data.getU8(&at)).value_or(function);
  if (data.getU8(&at) != llvm::dwarf::DW_EH_PE_omit)
    data.getULEB128(&at);
  const uint8_t encoding = data.getU8(&at);
  const uint64_t size = data.getULEB128(&at);
  for (const uint64_t end = at + size; at < end;) {
    const uint64_t before = at;
    pointer(encoding);
    pointer(encoding);
    if (const uint64_t pad = pointer(encoding).value_or(0))
      pads.push_back(base + pad);
    data.getULEB128(&at);
    if (at == before)
      return false;
  }
  return true;
}

} // namespace

FrameEntries::FrameEntries(const BinaryFile &file, const std::string &path) {
  const Section frames = sectionNamed(file, ".eh_frame");
  const Section tables = sectionNamed(file, ".gcc_except_table");
  llvm::DWARFDebugFrame entries(file.object().getArch(), /*IsEH=*/true, frames.address);
  if (llvm::Error error = entries.parse(frames.data))
    fail("{0}: .eh_frame: {1}", path, llvm::toString(std::move(error)));
  for (const llvm::dwarf::FrameEntry &entry : entries) {
    const auto *function = llvm::dyn_cast<llvm::dwarf::FDE>(&entry);
    if (!function)
      continue;
    const uint64_t start = function->getInitialLocation();
    const std::optional<uint64_t> table = function->getLSDAAddress();
    if (!table || addLandingPads(tables, *table, start, landingPads))
      sizes[start] = function->getAddressRange();
  }
}

} // namespace heatlens
