#pragma once

#include "indexer/binary/binary_file.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>

#include <map>

namespace heatlens {

/// A binary with its DWARF, which may be in a separate file. Only for a worker.
class DebugInfo {
public:
  explicit DebugInfo(const std::string &path);

  /// The index in `units` of the one with code at this address, or none.
  uint32_t unitAt(uint64_t address) const;

  BinaryFile binary;
  /// The same file again, unless the debug information was split off.
  BinaryFile debugFile;
  std::unique_ptr<llvm::DWARFContext> context;
  std::vector<llvm::DWARFUnit *> units;
  std::multimap<uint64_t, llvm::StringRef> symbols;
};

} // namespace heatlens
