#include "indexer/binary/code_map.h"

#include "indexer/profile/names.h"
#include "indexer/support/files.h"

namespace heatlens {

using namespace llvm::dwarf;

SourceFile sourceFileOf(const llvm::DWARFDebugLine::Prologue &prologue, uint64_t file,
                        llvm::DWARFUnit &unit) {
  SourceFile result;
  if (prologue.getFileNameByIndex(file, unit.getCompilationDir(),
                                  llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath,
                                  result.path) &&
      prologue.ContentTypes.HasMD5)
    result.md5 = prologue.getFileNameEntry(file).Checksum.digest().str();
  return result;
}

CodeMap::CodeMap(llvm::DWARFUnit &skeleton, const std::multimap<uint64_t, llvm::StringRef> &symbols,
                 UnitMap &unit)
    : skeleton_(skeleton), symbols_(symbols), unit_(unit),
      isRelocatable_(skeleton.getContext().getDWARFObj().getFile()->isRelocatableObject()) {
  const llvm::DWARFDie root = skeleton.getNonSkeletonUnitDIE(/*ExtractUnitDIEOnly=*/false);
  unit.internFile(joinPath(skeleton.getCompilationDir(), toStringRef(root.find(DW_AT_name))));
  if (skeleton.getDWOId() && root.getDwarfUnit() == &skeleton)
    unit.error = "The binary's split debug information (" +
                 toStringRef(root.find({DW_AT_dwo_name, DW_AT_GNU_dwo_name})).str() +
                 ") is missing.";
  if (const auto *table = skeleton.getContext().getLineTableForUnit(&skeleton); table && root) {
    readRows(*table);
    visit(root, none);
    assignScopes();
  }
  if (scopes.empty() && unit.error.empty() &&
      llvm::any_of(rows, [](const Row &row) { return row.line != 0; }) &&
      toUnsigned(root.find(DW_AT_language), 0) != DW_LANG_Mips_Assembler)
    unit.error = "The debug information of " + unit.files[0].path +
                 " does not say where its functions start.";
}

void CodeMap::readRows(const llvm::DWARFDebugLine::LineTable &table) {
  for (const auto &sequence : table.Sequences) {
    // Linkers move the code that they discard to address 0.
    if (sequence.LowPC == 0 && !isRelocatable_)
      continue;
    for (unsigned index = sequence.FirstRowIndex; index < sequence.LastRowIndex; ++index) {
      const auto &row = table.Rows[index];
      // A row that the next one replaces at once has no code.
      if (row.EndSequence || row.Address.Address != table.Rows[index + 1].Address.Address)
        rows.push_back({{isRelocatable_ ? row.Address.SectionIndex : 0, row.Address.Address},
                        fileIndex(skeleton_, row.File),
                        row.EndSequence ? 0 : row.Line,
                        none,
                        false,
                        row.Discriminator,
                        row.Column});
    }
  }
  std::ranges::stable_sort(rows, {}, &Row::address);
}

void CodeMap::visit(llvm::DWARFDie entry, uint32_t parentScope) {
  if (entry.getTag() == DW_TAG_subprogram)
    parentScope = addScope(entry, none);
  else if (entry.getTag() == DW_TAG_inlined_subroutine)
    parentScope = addScope(entry, parentScope);
  for (const llvm::DWARFDie child : entry.children())
    if (child.hasChildren() || child.isSubroutineDIE())
      visit(child, parentScope);
}

uint32_t CodeMap::addScope(llvm::DWARFDie entry, uint32_t parentScope) {
  auto ranges =
      llvm::expectedToOptional(entry.getAddressRanges()).value_or(llvm::DWARFAddressRangesVector());
  std::erase_if(ranges, [&](const auto &range) { return range.LowPC <= 1 && !isRelocatable_; });
  const bool isInlined = entry.getTag() == DW_TAG_inlined_subroutine;
  if (ranges.empty() || (isInlined && parentScope == none))
    return none;

  Scope scope = {definitionOf(entry), parentScope};
  if (isInlined) {
    uint32_t column = 0;
    entry.getCallerFrame(scope.callFile, scope.callLine, column, scope.callDiscriminator);
    scope.callFile = fileIndex(*entry.getDwarfUnit(), scope.callFile);
  } else if (scope.definition != none) {
    unit_.definitions[scope.definition].isOnlyInlined = false;
    noteSymbols(entry, scope.definition);
  } else {
    return none;
  }
  for (const llvm::DWARFAddressRange &range : ranges) {
    const uint64_t section = isRelocatable_ ? range.SectionIndex : 0;
    ranges_.push_back({{section, range.LowPC}, {section, range.HighPC}, uint32_t(scopes.size())});
  }
  scopes.push_back(scope);
  return scopes.size() - 1;
}

// An instruction without a line of its own can start or end an inlined call in the middle of a row.
// Profiles then give it that row's line, as an offset into the wrong function.
void CodeMap::assignScopes() {
  const size_t tableRows = rows.size();
  for (const Range &range : ranges_)
    for (const Address &edge : {range.begin, range.end}) {
      const auto next =
          std::ranges::upper_bound(rows.begin(), rows.begin() + tableRows, edge, {}, &Row::address);
      if (next != rows.begin() && next[-1].address != edge)
        rows.push_back({edge, next[-1].file, next[-1].line, none, true});
    }
  std::ranges::stable_sort(rows, {}, &Row::address);
  // Inner scopes come later, and paint over the outer ones.
  for (const Range &range : ranges_)
    for (auto row = std::ranges::lower_bound(rows, range.begin, {}, &Row::address);
         row != rows.end() && row->address < range.end; ++row)
      row->scope = range.scope;
}

uint32_t CodeMap::definitionOf(llvm::DWARFDie entry) {
  if (const llvm::DWARFDie origin = entry.getAttributeValueAsReferencedDie(DW_AT_abstract_origin))
    entry = origin;
  const auto [known, isNew] =
      definitions_.try_emplace({entry.getDwarfUnit(), entry.getOffset()}, none);
  if (!isNew)
    return known->second;
  const char *name = entry.getSubroutineName(llvm::DINameKind::LinkageName);
  const auto file = entry.findRecursively(DW_AT_decl_file);
  const uint32_t line = entry.getDeclLine();
  if (!name || !file)
    return none;
  // With link-time optimisation, the declaration may be in another unit's list of files.
  auto &owner =
      const_cast<llvm::DWARFUnit &>(file->getUnit() ? *file->getUnit() : *entry.getDwarfUnit());
  unit_.definitions.push_back({.name = name,
                               .file = fileIndex(owner, toUnsigned(file, 0)),
                               .line = line,
                               .endLine = line,
                               .isLocal = !entry.findRecursively(DW_AT_external),
                               .isOnlyInlined = true});
  return known->second = unit_.definitions.size() - 1;
}

// GCC gives local C++ functions no linkage name, and constructors that of a variant that no symbol
// has. Any other symbol at the address is a different function that the linker folded into this.
void CodeMap::noteSymbols(llvm::DWARFDie entry, uint32_t definition) {
  const auto start = toAddress(entry.find({DW_AT_low_pc, DW_AT_entry_pc}));
  const auto ranges = llvm::expectedToOptional(entry.getAddressRanges());
  if (isRelocatable_ || (!start && (!ranges || ranges->empty())))
    return;
  const std::string &name = unit_.definitions[definition].name;
  const auto [first, last] = symbols_.equal_range(start ? *start : ranges->front().LowPC);
  for (const auto &[address, symbol] : llvm::make_range(first, last))
    if (stemOf(symbol) != stemOf(name) &&
        (entry.getLinkageName() ? signatureOf(symbol) == signatureOf(name)
                                : std::next(first) == last))
      aliases_.emplace_back(definition, stemOf(symbol));
}

uint32_t CodeMap::fileIndex(llvm::DWARFUnit &owner, uint64_t file) {
  llvm::DWARFUnit &lineOwner = owner.isDWOUnit() ? skeleton_ : owner;
  const auto [known, isNew] = files_.try_emplace({&lineOwner, file});
  if (isNew) {
    const auto *table = lineOwner.getContext().getLineTableForUnit(&lineOwner);
    const SourceFile source = table ? sourceFileOf(table->Prologue, file, lineOwner) : SourceFile();
    known->second = unit_.internFile(source.path, source.md5);
  }
  return known->second;
}

void CodeMap::addLineSpots() {
  const auto add = [&](uint32_t scope, uint32_t file, uint32_t line, bool isStray = false) {
    if (scope == none || scopes[scope].definition == none)
      return;
    Definition &definition = unit_.definitions[scopes[scope].definition];
    definition.addSpot(lineOffset(line, definition.line), file, line, isStray);
  };
  for (const Row &row : rows)
    add(row.scope, row.file, row.line, row.isStray);
  for (const Scope &scope : scopes)
    add(scope.parent, scope.callFile, scope.callLine);
  for (Definition &definition : unit_.definitions)
    definition.addSpot(0, definition.file, definition.line);
}

void CodeMap::addAliases() {
  for (auto &[definition, name] : aliases_) {
    Definition alias = unit_.definitions[definition];
    alias.name = std::move(name);
    unit_.definitions.push_back(std::move(alias));
  }
}

} // namespace heatlens
