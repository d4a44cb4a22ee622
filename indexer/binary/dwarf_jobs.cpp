#include "indexer/binary/dwarf_jobs.h"

#include "indexer/binary/debug_info.h"
#include "indexer/binary/probe_spots.h"
#include "indexer/profile/names.h"

#include <set>

namespace heatlens {

using namespace llvm::dwarf;

void listDwarfFiles(const std::string &binaryPath, ByteWriter &out) {
  const DebugInfo debug(binaryPath);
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
        if (const SourceFile source = sourceFileOf(prologue, file, *unit); !source.path.empty())
          files.internFile(source.path, source.md5);
    }
    files.write(out);
  }
}

void listDwarfFunctions(const std::string &binaryPath, ByteWriter &out) {
  const DebugInfo debug(binaryPath);
  for (llvm::DWARFUnit *skeleton : debug.units) {
    std::set<uint64_t> guids;
    const auto add = [&](llvm::StringRef name) {
      guids.insert({guidOf(name), guidOf(stemOf(name))});
    };
    llvm::DWARFUnit *unit = skeleton->getNonSkeletonUnitDIE(false).getDwarfUnit();
    for (unsigned index = 0; unit && index < unit->getNumDIEs(); ++index) {
      const llvm::DWARFDie entry = unit->getDIEAtIndex(index);
      if (!entry.isSubprogramDIE() || !entry.find({DW_AT_low_pc, DW_AT_ranges, DW_AT_inline}))
        continue;
      if (const char *name = entry.getSubroutineName(llvm::DINameKind::LinkageName))
        add(name);
      if (const auto start = toAddress(entry.find(DW_AT_low_pc)))
        if (const auto symbol = debug.symbols.find(*start); symbol != debug.symbols.end())
          add(symbol->second);
    }
    out.number(guids.size());
    for (const uint64_t guid : guids)
      out.littleEndian(guid, sizeof guid);
    skeleton->clear();
  }
}

void mapDwarfUnits(const std::string &binaryPath, llvm::ArrayRef<UnitId> units, bool probes,
                   ByteWriter &out) {
  const DebugInfo debug(binaryPath);
  std::optional<ProbeSpots> probeSpots;
  if (probes)
    probeSpots.emplace(debug.binary);
  for (const UnitId id : units) {
    if (id >= debug.units.size())
      throw Error("it changed while it was being read");
    UnitMap unit;
    CodeMap code(*debug.units[id], debug.symbols, unit);
    probes ? probeSpots->add(code, unit) : code.addLineSpots();
    code.addAliases();
    ByteWriter bytes;
    unit.write(bytes);
    out.sizedString(bytes.view());
  }
}

} // namespace heatlens
