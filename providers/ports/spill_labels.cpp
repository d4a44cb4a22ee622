#include "providers/ports/spill_labels.h"

#include "indexer/names/names.h"
#include "providers/evictions/values.h"
#include "providers/ports/hot_loops.h"

namespace heatlens {

void labelSpills(const FileCode &file, const LoadedCode &unit, const FunctionCode &function,
                 InstructionTable &table) {
  if (!unit.compiled)
    return;
  addRemarks(unit, table);
  const auto allocation =
      std::ranges::find(unit.compiled->functions, function.name, &FunctionAllocation::name);
  if (allocation == unit.compiled->functions.end())
    return;
  const ValueNames names(file, unit, *allocation);
  for (const CodeSymbol &label : function.labels) {
    const auto row = std::ranges::lower_bound(
        table.rows, table.rows.front().address + label.address - function.address, {},
        &InstructionTable::Row::address);
    for (const uint32_t index : spillsOfLabel(label))
      if (row != table.rows.end() && index < allocation->spills.size()) {
        const Spill &spill = allocation->spills[index];
        row->isReload = spill.isReload;
        row->spilled.push_back(names.nameOf(spill.value));
      }
  }
}

bool labelSpillsOfSameCode(const FileCode &file, const LoadedCode &unit, const FunctionCode &linked,
                           InstructionTable &table) {
  for (const FunctionCode &function : unit.code.functions)
    if (function.bytes.size() == linked.bytes.size() &&
        stemOf(function.name) == stemOf(linked.name) && isSameCode(function, linked)) {
      labelSpills(file, unit, function, table);
      return true;
    }
  return false;
}

} // namespace heatlens
