#include "indexer/binary/build_jobs.h"

#include "indexer/binary/debug_info.h"
#include "indexer/binary/probe_spots.h"
#include "indexer/names/names.h"

#include "indexer/binary/list_code.h"
#include <set>

namespace heatlens {

using namespace llvm::dwarf;

JobPlan planFor(const Build &build, bool isCached) {
  const FileStamp program = FileStamp::of(build.program);
  const FileStamp debug = FileStamp::of(build.debug);
  const std::string stamps = packed(program) + packed(debug);
  // Compressed sections grow about so much, and their entries take as much again.
  constexpr uint64_t growth = 8;
  return {.description = build.program,
          .needs = {.bytes = growth * std::max(program.size, debug.size)},
          .isCached = isCached,
          .version = stamps,
          .workerKey = packed(build) + stamps};
}

DebugInfo &openedBuild(const Build &build) {
  static DebugInfo debug(build);
  require(debug.binary.object().getFileName() == build.program, "a worker serves one build");
  return debug;
}

ListFiles::Result ListFiles::run(JobTrace &) const {
  const DebugInfo &debug = openedBuild(build);
  Result listed;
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
    listed.push_back(std::move(files.files));
  }
  return listed;
}

ListDefinitions::Result ListDefinitions::run(JobTrace &trace) const {
  const DebugInfo &debug = openedBuild(build);
  trace.isKept = debug.entries.missingFile.empty();
  Result listed;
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
    listed.emplace_back(guids.begin(), guids.end());
    trace.isKept &= !skeleton->getDWOId() || unit != skeleton;
    skeleton->clear();
  }
  return listed;
}

UnitMap MapUnit::run(JobTrace &trace) const {
  const DebugInfo &debug = openedBuild(build);
  const auto id = uint32_t(unit);
  if (id >= debug.units.size())
    throw Error("it changed while it was being read");
  UnitMap map;
  CodeMap code(debug, id, map);
  if (hasProbes) {
    static const ProbeSpots probes(debug);
    probes.add(id, code, map);
  } else {
    code.addLineSpots();
  }
  // Offsets count from declarations, which a missing file may have. Such a function gets none.
  for (auto [index, definition] : llvm::enumerate(map.definitions))
    if (!map.error.empty() && code.baseLine(index) == 0)
      definition.line = 0;
  code.addAliases();
  std::erase_if(map.definitions, [](const Definition &definition) { return !definition.line; });
  trace.isKept = map.error.empty();
  return map;
}

ListSymbols::Result ListSymbols::run(JobTrace &) const {
  return listFunctionSymbols(openedBuild(build));
}

UnitCode ListCode::run(JobTrace &) const { return listCode(openedBuild(build), unit, address); }

} // namespace heatlens
