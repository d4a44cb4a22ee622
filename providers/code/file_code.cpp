#include "providers/code/file_code.h"

#include "indexer/source/line_tracker.h"
#include "indexer/source/originals.h"
#include <llvm/ADT/Sequence.h>

namespace heatlens {

FileCode::FileCode(std::shared_ptr<const FileHeat> fileHeat, Origin origin,
                   const Progress &progress)
    : snapshot(fileHeat->snapshot), path(fileHeat->file->path), heat(std::move(fileHeat)),
      ownPaths_{path} {
  const MappedFile &file = *heat->file;
  CodeLibrary &library = snapshot.sources->code();
  if (origin == Origin::BinaryIfAny && !file.hasChanged && file.origin != MappedFile::Origin::Store)
    units = library.inBinary(file, progress);
  if (units.empty()) {
    content = readFile(path);
    for (const std::string &source : library.sourcesFor(file, progress))
      units.push_back(library.compile(source, progress));
  } else {
    content = file.content;
    for (const uint32_t id : file.ids)
      ownPaths_.insert(file.map->buildPath(id));
  }
  isEdited = content != file.content || file.hasChanged;
  std::optional<LineTracker> edits;
  if (content != file.content) {
    edits.emplace(keysOfLines(file.content), keysOfLines(content));
    for (const uint32_t line : llvm::seq_inclusive<uint32_t>(1, splitLines(file.content).size()))
      if (const std::optional<uint32_t> current = edits->currentOf(line))
        profiledLines_[*current] = line;
  }
  for (const auto &[number, line] : heat->lines)
    if (const auto current = edits ? edits->currentOf(number) : number)
      lines_[*current] = &line;
  for (const FunctionHeat &function : heat->functions)
    functions.push_back({&function, edits ? edits->placeOf(function.line) : function.line,
                         edits ? edits->placeOf(function.endLine) : function.endLine});
}

FileCode::FileCode(Snapshot snapshot, std::string path, CodePointer unit)
    : snapshot(std::move(snapshot)), path(std::move(path)),
      content(this->path.empty() ? "" : readFile(this->path)), units{std::move(unit)} {
  if (!this->path.empty())
    ownPaths_.insert(this->path);
}

const FileCode::Function *FileCode::functionAt(uint32_t line) const {
  for (const Function &function : llvm::reverse(functions))
    if (function.line <= line && line <= function.endLine)
      return &function;
  return nullptr;
}

std::optional<FunctionCode> FileCode::asProfiled(const LoadedCode &unit,
                                                 const FunctionCode &function) const {
  if (profiledLines_.empty() || heat->file->hasChanged)
    return std::nullopt;
  FunctionCode profiled = function;
  bool isUnchanged = true;
  // A scope's own line is in the file of its code.
  std::set<uint32_t> ownScopes;
  const auto restore = [&](uint32_t &line) {
    const auto original = profiledLines_.find(line);
    isUnchanged &= line == 0 || original != profiledLines_.end();
    line = original == profiledLines_.end() ? 0 : original->second;
  };
  const auto restoreIn = [&](uint32_t scope, uint32_t file, uint32_t &line) {
    if (scope == none || !isOwn(unit.paths[file]))
      return;
    restore(line);
    if (ownScopes.insert(scope).second)
      restore(profiled.scopes[scope].functionLine);
  };
  for (CodeRow &row : profiled.rows)
    restoreIn(row.scope, row.file, row.line);
  for (CodeScope &scope : profiled.scopes)
    restoreIn(scope.parent, scope.callFile, scope.callLine);
  return isUnchanged ? std::optional(std::move(profiled)) : std::nullopt;
}

const LineHeat *FileCode::heatAt(uint32_t line) const {
  const auto found = lines_.find(line);
  return found == lines_.end() ? nullptr : found->second;
}

uint32_t FileCode::ownLine(const LoadedCode &unit, const FunctionCode &function,
                           const CodeRow &row) const {
  uint32_t found = 0;
  forEachFrame(function, row, [&](uint32_t file, uint32_t line, uint32_t) {
    const bool isHere = isOwn(unit.paths[file]);
    found = isHere ? line : 0;
    return isHere;
  });
  return found;
}

const FileCode::SourceText &FileCode::textOf(const std::string &unitPath,
                                             const std::string &md5) const {
  const std::lock_guard lock(mutex_);
  const auto [entry, isNew] = texts_.try_emplace(unitPath);
  SourceText &source = entry->second;
  if (!isNew)
    return source;
  if (isOwn(unitPath)) {
    source.path = path;
    source.lines = splitLines(content);
  } else if (!(source.path = snapshot.sources->inputs().paths().localPathOf(unitPath)).empty()) {
    source.content = originalText(source.path, md5).value_or("");
    source.lines = splitLines(source.content);
  }
  return source;
}

} // namespace heatlens
