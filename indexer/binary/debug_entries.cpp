#include "indexer/binary/debug_entries.h"

#include "indexer/binary/debug_files.h"
#include "indexer/binary/debuginfod.h"
#include "indexer/support/files.h"

namespace heatlens {

using namespace llvm::dwarf;

std::unique_ptr<llvm::DWARFContext> openDwarf(const BinaryFile &file) {
  return llvm::DWARFContext::create(file.object(),
                                    llvm::DWARFContext::ProcessDebugRelocations::Process, nullptr,
                                    "", llvm::consumeError, llvm::consumeError);
}

DebugEntries::DebugEntries(const BinaryFile &debugFile) {
  // GNU's link is a path and a build id. DWARF 5's has a version and a flag before its path.
  const auto [gnuPath, idBytes] = debugFile.section(".gnu_debugaltlink").split('\0');
  const llvm::StringRef path =
      gnuPath.empty() ? debugFile.section(".debug_sup").substr(3).split('\0').first : gnuPath;
  if (path.empty())
    return;
  const std::string id = llvm::toHex(idBytes, /*LowerCase=*/true);
  const std::string own = canonicalPath(debugFile.object().getFileName());
  const llvm::StringRef folder = llvm::sys::path::parent_path(own);
  const auto opens = [&](const std::string &place) {
    const std::optional<std::string> found = buildIdOf(place);
    if (found && (id.empty() || isSameBuildId(id, *found)))
      shared_ = openDwarf(sharedFile_.emplace(place));
    return shared_ != nullptr;
  };
  if (!opens(canonicalPath(path, folder)) &&
      !opens(joinPath(folder, llvm::sys::path::filename(path))) && !opens(systemDebugFile(id)) &&
      !opens(debuginfod::fetchInWorker(debuginfod::debugFile, id)))
    missingFile = path;
}

llvm::DWARFDie DebugEntries::referenced(llvm::DWARFDie entry, Attribute attribute) const {
  const std::optional<llvm::DWARFFormValue> value = entry.find(attribute);
  if (!value)
    return {};
  if (const std::optional<uint64_t> offset = value->getAsSupplementaryReference())
    return shared_ ? shared_->getDIEForOffset(*offset) : llvm::DWARFDie();
  return entry.getAttributeValueAsReferencedDie(*value);
}

llvm::SmallVector<llvm::DWARFDie, 4> DebugEntries::lineage(llvm::DWARFDie entry) const {
  constexpr size_t longest = 8;
  llvm::SmallVector<llvm::DWARFDie, 4> entries;
  while (entry && entries.size() < longest) {
    entries.push_back(entry);
    const llvm::DWARFDie origin = referenced(entry, DW_AT_abstract_origin);
    entry = origin ? origin : referenced(entry, DW_AT_specification);
  }
  return entries;
}

llvm::DWARFDie DebugEntries::holder(llvm::DWARFDie entry, Attribute attribute) const {
  for (const llvm::DWARFDie candidate : lineage(entry))
    if (candidate.find(attribute))
      return candidate;
  return {};
}

llvm::StringRef DebugEntries::string(llvm::DWARFDie entry, Attribute attribute) const {
  const std::optional<llvm::DWARFFormValue> value = holder(entry, attribute).find(attribute);
  if (!value || (value->getForm() != DW_FORM_GNU_strp_alt && value->getForm() != DW_FORM_strp_sup))
    return toStringRef(value);
  return shared_ ? shared_->getDWARFObj()
                       .getStrSection()
                       .substr(value->getRawUValue())
                       .split('\0')
                       .first
                 : "";
}

llvm::StringRef DebugEntries::linkageName(llvm::DWARFDie entry) const {
  const llvm::StringRef name = string(entry, DW_AT_linkage_name);
  return name.empty() ? string(entry, DW_AT_MIPS_linkage_name) : name;
}

llvm::StringRef DebugEntries::functionName(llvm::DWARFDie entry) const {
  const llvm::StringRef name = linkageName(entry);
  return name.empty() ? string(entry, DW_AT_name) : name;
}

} // namespace heatlens
