#include "indexer/binary/debug_info.h"

#include "indexer/profile/record.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>

namespace heatlens {

DebugInfo::DebugInfo(const std::string &path)
    : binary(path), debugFile(binary.debugFilePath().value_or(path)),
      context(llvm::DWARFContext::create(debugFile.object(),
                                         llvm::DWARFContext::ProcessDebugRelocations::Process,
                                         nullptr, "", llvm::consumeError, llvm::consumeError)) {
  for (const auto &unit : context->compile_units())
    units.push_back(unit.get());
  debugFile.forEachFunction(
      [&](llvm::StringRef name, uint64_t address, uint64_t) { symbols.emplace(address, name); });
}

uint32_t DebugInfo::unitAt(uint64_t address) const {
  const llvm::DWARFUnit *unit = context->getCompileUnitForCodeAddress(address);
  return unit
             ? std::ranges::lower_bound(units, unit->getOffset(), {}, &llvm::DWARFUnit::getOffset) -
                   units.begin()
             : none;
}

} // namespace heatlens
