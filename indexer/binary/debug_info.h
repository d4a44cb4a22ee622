#pragma once

#include "indexer/binary/debug_entries.h"
#include "indexer/binary/debug_files.h"
#include "indexer/binary/symbol_table.h"

namespace heatlens {

/// A binary with its DWARF, which may be in a separate file. Only for a worker.
class DebugInfo {
public:
  explicit DebugInfo(const Build &build);

  /// The index in `units` of the one with code at this address, or none.
  uint32_t unitAt(uint64_t address) const;

  BinaryFile binary;
  /// The same file again, unless the debug information was split off.
  BinaryFile debugFile;
  std::unique_ptr<llvm::DWARFContext> context;
  DebugEntries entries;
  /// Those that can have code.
  std::vector<llvm::DWARFUnit *> units;
  SymbolTable symbols;
};

} // namespace heatlens
