#include "present/allocation_notes.h"
#include "present/eviction_notes.h"
#include "present/field_notes.h"
#include "present/port_notes.h"

namespace heatlens {

void addToBasis(const FileCode &code, uint32_t line, Basis<CompiledLine> &basis) {
  const auto hasLine = [line = CompiledLine(line)](const auto &range) {
    return range.first <= line && line <= range.second;
  };
  if (line == 0 || llvm::any_of(basis, hasLine))
    return;
  const FileCode::Function *function = code.functionAt(line);
  basis.emplace_back(CompiledLine(function ? function->line : line),
                     CompiledLine(function ? function->endLine : line));
}

llvm::ArrayRef<Analysis> analyses() {
  static const std::array all = {
      EvictionNotes::analysis(),
      PortNotes::analysis(),
      FieldNotes::analysis(),
      AllocationNotes::analysis(),
  };
  return all;
}

} // namespace heatlens
