#include "indexer/binary/debug_info.h"

#include "indexer/profile/record.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>

namespace heatlens {

DebugInfo::DebugInfo(const Build &build)
    : binary(build.program), debugFile(build.debug.empty() ? build.program : build.debug),
      context(openDwarf(debugFile)), entries(debugFile),
      symbols(debugFile.object().symbols().empty() ? binary : debugFile) {
  for (const auto &unit : context->compile_units())
    if (unit->getUnitDIE().getTag() != llvm::dwarf::DW_TAG_partial_unit)
      units.push_back(unit.get());
}

uint32_t DebugInfo::unitAt(uint64_t address) const {
  const llvm::DWARFUnit *unit = context->getCompileUnitForCodeAddress(address);
  if (!unit)
    return none;
  const auto found =
      std::ranges::lower_bound(units, unit->getOffset(), {}, &llvm::DWARFUnit::getOffset);
  return found != units.end() && *found == unit ? found - units.begin() : none;
}

} // namespace heatlens
