#include "indexer/binary/dwarf_jobs.h"

#include "indexer/binary/debug_info.h"
#include "indexer/binary/probe_spots.h"
#include "indexer/profile/names.h"

#include <set>

namespace heatlens {

using namespace llvm::dwarf;

void listDwarfFiles(const Build &build, ByteWriter &out) {
  const DebugInfo debug(build);
  const llvm::DWARFObject &sections = debug.context->getDWARFObj();
  for (llvm::DWARFUnit *unit : debug.units) {
    UnitMap files;
    if (auto offset = toSectionOffset(unit->getUnitDIE().find(DW_AT_stmt_list))) {
      // Only the header, which is a small part of the table.
      llvm::DWARFDebugLine::Prologue prologue;
      llvm::consumeError(
          prologue.parse({sections, sections.getLineSection(), debug.context->isLittleEndian(),
                          unit->getAddressByteSize()},
                         &*offset, llvm::consumeError, *debug.context, unit));
      for (size_t file = 0; !prologue.FileNames.empty() && file <= prologue.FileNames.size();
           ++file)
        if (const SourceFile source = sourceFileOf(prologue, file, debug.entries.folderOf(*unit));
            !source.path.empty())
          files.internFile(source.path, source.md5);
    }
    files.write(out);
  }
}

void listDwarfFunctions(const Build &build, ByteWriter &out) {
  const DebugInfo debug(build);
  const bool hasSharedEntries = debug.units.size() < debug.context->getNumCompileUnits() ||
                                !debug.debugFile.section(".gnu_debugaltlink").empty() ||
                                !debug.debugFile.section(".debug_sup").empty();
  std::map<uint32_t, std::vector<llvm::StringRef>> symbols;
  for (const SymbolTable::Symbol &symbol : debug.symbols.all())
    symbols[debug.unitAt(symbol.address)].push_back(symbol.name);
  for (const auto [id, skeleton] : llvm::enumerate(debug.units)) {
    std::set<uint64_t> guids;
    const auto add = [&](llvm::StringRef name) {
      guids.insert({guidOf(name), guidOf(stemOf(name))});
    };
    llvm::for_each(symbols[id], add);
    llvm::DWARFUnit *unit = skeleton->getNonSkeletonUnitDIE(false).getDwarfUnit();
    for (unsigned index = 0; unit && index < unit->getNumDIEs(); ++index) {
      const llvm::DWARFDie entry = unit->getDIEAtIndex(index);
      // dwz moves inlined functions out of the units that use them.
      const bool isShared = entry.getTag() == DW_TAG_inlined_subroutine && hasSharedEntries;
      if (isShared ||
          (entry.isSubprogramDIE() && entry.find({DW_AT_low_pc, DW_AT_ranges, DW_AT_inline})))
        add(debug.entries.functionName(entry));
    }
    out.number(guids.size());
    for (const uint64_t guid : guids)
      out.littleEndian(guid, sizeof guid);
    skeleton->clear();
  }
}

void mapDwarfUnits(const Build &build, llvm::ArrayRef<UnitId> units, bool probes, ByteWriter &out) {
  const DebugInfo debug(build);
  std::optional<ProbeSpots> probeSpots;
  if (probes)
    probeSpots.emplace(debug);
  for (const UnitId id : units) {
    if (id >= debug.units.size())
      throw Error("it changed while it was being read");
    UnitMap unit;
    CodeMap code(debug, id, unit);
    probes ? probeSpots->add(id, code, unit) : code.addLineSpots();
    // Offsets count from declarations, which a missing file may have. Such a function gets none.
    for (auto [index, definition] : llvm::enumerate(unit.definitions))
      if (!unit.error.empty() && code.baseLine(index) == 0)
        definition.line = 0;
    code.addAliases();
    std::erase_if(unit.definitions, [](const Definition &definition) { return !definition.line; });
    ByteWriter bytes;
    unit.write(bytes);
    out.sizedString(bytes.view());
  }
}

} // namespace heatlens
