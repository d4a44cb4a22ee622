#include "indexer/binary/code_map.h"

#include "indexer/names/names.h"
#include "indexer/support/files.h"

namespace heatlens {

using namespace llvm::dwarf;

constexpr llvm::StringLiteral unnamed = "(unknown)";

SourceFile sourceFileOf(const llvm::DWARFDebugLine::Prologue &prologue, uint64_t file,
                        llvm::StringRef folder) {
  SourceFile result;
  if (prologue.getFileNameByIndex(file, folder,
                                  llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath,
                                  result.path) &&
      prologue.ContentTypes.HasMD5)
    result.md5 = prologue.getFileNameEntry(file).Checksum.digest().str();
  return result;
}

CodeMap::CodeMap(const DebugInfo &debug, uint32_t unitId, UnitMap &unit)
    : debug_(debug), skeleton_(*debug.units[unitId]), unit_(unit),
      isRelocatable_(debug.debugFile.object().isRelocatableObject()) {
  const llvm::DWARFDie root = skeleton_.getNonSkeletonUnitDIE(/*ExtractUnitDIEOnly=*/false);
  unit.internFile(
      joinPath(debug.entries.folderOf(skeleton_), debug.entries.string(root, DW_AT_name)));
  if (skeleton_.getDWOId() && root.getDwarfUnit() == &skeleton_) {
    const llvm::StringRef name = toStringRef(root.find({DW_AT_dwo_name, DW_AT_GNU_dwo_name}));
    missingFile = joinPath(debug.entries.folderOf(skeleton_), name);
    unit.error = text("The binary's split debug information ({0}) is missing.", name);
  } else if (missingFile = debug.entries.missingFile; !missingFile.empty()) {
    unit.error = text("The binary's shared debug information ({0}) is missing.", missingFile);
  }
  if (const auto *table = skeleton_.getContext().getLineTableForUnit(&skeleton_); table && root) {
    readRows(*table);
    visit(root, none);
    assignScopes();
    if (!isRelocatable_)
      addScopesOfSymbols();
    placeUndeclared();
  }
}

const CodeMap::Row *CodeMap::rowAt(uint64_t address) const {
  const auto next = std::ranges::upper_bound(rows, Address(0, address), {}, &Row::address);
  return next == rows.begin() ? nullptr : &next[-1];
}

void CodeMap::readRows(const llvm::DWARFDebugLine::LineTable &table) {
  std::vector<llvm::DWARFDebugLine::Sequence> sequences = table.Sequences;
  std::ranges::sort(sequences, {}, [](const auto &sequence) {
    return std::tuple(sequence.SectionIndex, sequence.LowPC, sequence.FirstRowIndex);
  });
  uint64_t end = 1;
  for (const auto &sequence : sequences) {
    // Linkers move the code that they discard to address 0, and what they fold onto its twin.
    if (sequence.LowPC < end && !isRelocatable_)
      continue;
    end = sequence.HighPC;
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
  const auto addressOf = [&](const llvm::DWARFAddressRange &range, uint64_t address) {
    return Address(isRelocatable_ ? range.SectionIndex : 0, address);
  };
  if (ranges.empty() ||
      (isInlined ? parentScope == none
                 : !functionStarts_.insert(addressOf(ranges[0], ranges[0].LowPC)).second))
    return none;

  Scope scope = {definitionOf(entry), parentScope};
  if (isInlined) {
    uint32_t column = 0;
    entry.getCallerFrame(scope.callFile, scope.callLine, column, scope.callDiscriminator);
    scope.callFile = fileIndex(*entry.getDwarfUnit(), scope.callFile);
  } else {
    unit_.definitions[scope.definition].isOnlyInlined = false;
    noteSymbols(entry, scope.definition);
  }
  for (const llvm::DWARFAddressRange &range : ranges)
    ranges_.push_back(
        {addressOf(range, range.LowPC), addressOf(range, range.HighPC), uint32_t(scopes.size())});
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

// Assembly and -gline-tables-only have lines for code that no entry describes.
void CodeMap::addScopesOfSymbols() {
  std::map<uint64_t, uint32_t> added;
  for (Row &row : rows) {
    const uint64_t address = row.address.second;
    if (row.scope != none || row.line == 0 || row.isStray)
      continue;
    if (const uint32_t owner = debug_.unitAt(address);
        owner == none || debug_.units[owner] != &skeleton_)
      continue;
    const llvm::ArrayRef<SymbolTable::Symbol> aliases = debug_.symbols.around(address);
    const auto [scope, isNew] =
        added.try_emplace(aliases.empty() ? 0 : aliases.front().address, scopes.size());
    if (isNew) {
      undeclared_.insert(unit_.definitions.size());
      scopes.push_back({uint32_t(unit_.definitions.size())});
      unit_.definitions.push_back(
          {.name = aliases.empty()
                       ? text("({0})", llvm::sys::path::filename(unit_.files[row.file].path))
                       : stemOf(SymbolTable::best(aliases, "").name).str()});
    }
    row.scope = scope->second;
  }
}

// Such a function is in the file of its first code, and starts at the least of its lines there.
void CodeMap::placeUndeclared() {
  const auto see = [&](uint32_t scope, uint32_t file, uint32_t line) {
    if (scope == none || line == 0 || !undeclared_.contains(scopes[scope].definition))
      return;
    Definition &definition = unit_.definitions[scopes[scope].definition];
    if (definition.line == 0 || (file == definition.file && line < definition.line)) {
      definition.file = file;
      definition.line = definition.endLine = line;
    }
  };
  for (const Row &row : rows)
    see(row.scope, row.file, row.isStray ? 0 : row.line);
  for (const Scope &scope : scopes)
    see(scope.parent, scope.callFile, scope.callLine);
}

// GCC calls the body of a lambda operator(), and gives it no linkage name.
std::string CodeMap::nameOf(llvm::DWARFDie entry) const {
  const llvm::StringRef name = debug_.entries.functionName(entry);
  if (!name.starts_with("operator()"))
    return name.empty() ? unnamed.str() : name.str();
  llvm::DWARFDie outer = debug_.entries.lineage(entry).back().getParent();
  const llvm::StringRef type = debug_.entries.string(outer, DW_AT_name);
  if (!outer || !isType(outer.getTag()) || !(type.empty() || type.starts_with("<lambda")))
    return name.str();
  while (outer && !outer.isSubprogramDIE())
    outer = outer.getParent();
  const llvm::StringRef around = debug_.entries.functionName(outer);
  return around.empty() || around.starts_with("operator()") ? "lambda"
                                                            : displayNameOf(around) + "::lambda";
}

uint32_t CodeMap::definitionOf(llvm::DWARFDie entry) {
  const DebugEntries &entries = debug_.entries;
  if (const llvm::DWARFDie origin = entries.referenced(entry, DW_AT_abstract_origin))
    entry = origin;
  const auto [known, isNew] =
      definitions_.try_emplace({entry.getDwarfUnit(), entry.getOffset()}, unit_.definitions.size());
  if (!isNew)
    return known->second;
  Definition definition = {.name = nameOf(entry),
                           .isLocal = !entries.holder(entry, DW_AT_external),
                           .isOnlyInlined = true};
  const llvm::DWARFDie declaration = entries.holder(entry, DW_AT_decl_file);
  const uint32_t line = toUnsigned(entries.holder(entry, DW_AT_decl_line).find(DW_AT_decl_line), 0);
  if (declaration && line != 0) {
    // With link-time optimisation or dwz, the declaration is in another unit's list of files.
    definition.file =
        fileIndex(*declaration.getDwarfUnit(), toUnsigned(declaration.find(DW_AT_decl_file), 0));
    definition.line = definition.endLine = line;
  } else {
    undeclared_.insert(known->second);
  }
  unit_.definitions.push_back(std::move(definition));
  return known->second;
}

// GCC gives local C++ functions no linkage name, and constructors that of a variant that no symbol
// has. Any other symbol at the address is a different function that the linker folded into this.
void CodeMap::noteSymbols(llvm::DWARFDie entry, uint32_t definition) {
  const auto start = toAddress(entry.find({DW_AT_low_pc, DW_AT_entry_pc}));
  const auto ranges = llvm::expectedToOptional(entry.getAddressRanges());
  if (isRelocatable_ || (!start && (!ranges || ranges->empty())))
    return;
  std::string &name = unit_.definitions[definition].name;
  const auto symbols = debug_.symbols.startingAt(start ? *start : ranges->front().LowPC);
  if (name == unnamed && !symbols.empty())
    name = stemOf(symbols.front().name);
  for (const SymbolTable::Symbol &symbol : symbols)
    if (stemOf(symbol.name) != stemOf(name) &&
        (debug_.entries.linkageName(entry).empty() ? symbols.size() == 1
                                                   : signatureOf(symbol.name) == signatureOf(name)))
      aliases_.emplace_back(definition, stemOf(symbol.name));
}

uint32_t CodeMap::fileIndex(llvm::DWARFUnit &owner, uint64_t file) {
  llvm::DWARFUnit &lineOwner = owner.isDWOUnit() ? skeleton_ : owner;
  const auto [known, isNew] = files_.try_emplace({&lineOwner, file});
  if (isNew) {
    const auto *table = lineOwner.getContext().getLineTableForUnit(&lineOwner);
    const SourceFile source =
        table ? sourceFileOf(table->Prologue, file, debug_.entries.folderOf(lineOwner))
              : SourceFile();
    known->second = unit_.internFile(source.path, source.md5);
  }
  return known->second;
}

void CodeMap::addLineSpots() {
  const auto add = [&](uint32_t scope, uint32_t file, uint32_t line, bool isStray = false) {
    if (scope == none)
      return;
    const uint32_t id = scopes[scope].definition;
    unit_.definitions[id].addSpot(lineOffset(line, baseLine(id)), file, line, isStray);
  };
  for (const Row &row : rows)
    add(row.scope, row.file, row.line, row.isStray);
  for (const Scope &scope : scopes)
    add(scope.parent, scope.callFile, scope.callLine);
  for (auto [id, definition] : llvm::enumerate(unit_.definitions))
    definition.addSpot(lineOffset(definition.line, baseLine(id)), definition.file, definition.line);
}

void CodeMap::addAliases() {
  for (auto &[definition, name] : aliases_) {
    Definition alias = unit_.definitions[definition];
    alias.name = std::move(name);
    unit_.definitions.push_back(std::move(alias));
  }
}

} // namespace heatlens
