#pragma once

#include "indexer/binary/binary_file.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>

namespace heatlens {

/// Reads the attributes of DWARF entries. Unlike LLVM, it follows references into the file in
/// which dwz keeps what several binaries share.
class DebugEntries {
public:
  explicit DebugEntries(const BinaryFile &debugFile);

  llvm::DWARFDie referenced(llvm::DWARFDie entry, llvm::dwarf::Attribute attribute) const;
  /// The entry, and those that it is an instance or a definition of.
  llvm::SmallVector<llvm::DWARFDie, 4> lineage(llvm::DWARFDie entry) const;
  /// The first of the lineage that has the attribute.
  llvm::DWARFDie holder(llvm::DWARFDie entry, llvm::dwarf::Attribute attribute) const;
  /// Empty if the lineage lacks the attribute.
  llvm::StringRef string(llvm::DWARFDie entry, llvm::dwarf::Attribute attribute) const;
  llvm::StringRef linkageName(llvm::DWARFDie entry) const;
  /// The linkage name, or else the plain one.
  llvm::StringRef functionName(llvm::DWARFDie entry) const;
  llvm::StringRef folderOf(llvm::DWARFUnit &unit) const {
    return string(unit.getUnitDIE(), llvm::dwarf::DW_AT_comp_dir);
  }

  /// The shared file, if it is needed and cannot be found.
  std::string missingFile;

private:
  std::optional<BinaryFile> sharedFile_;
  std::unique_ptr<llvm::DWARFContext> shared_;
};

/// Ignores what is damaged, so that the rest can be read.
std::unique_ptr<llvm::DWARFContext> openDwarf(const BinaryFile &file);

} // namespace heatlens
