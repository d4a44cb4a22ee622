#include "queries/edited_tables.h"

namespace heatlens {

using llvm::sys::path::filename;

// Empty if it is lost. Debug information from GCC has no checksums, but `record` keeps the texts.
std::string TableEdits::compiledText(const std::string &path) const {
  const FileCode &code = *ports_.code;
  if (!unit_.compiled && code.snapshot.index->info().isRecording())
    return code.snapshot.sources->open(path, progress_)->content;
  for (const auto &[unitPath, file] : llvm::zip(unit_.paths, unit_.code.files))
    if (filename(unitPath) == filename(path))
      if (const FileCode::SourceText &source = code.textOf(unitPath, file.md5); source.path == path)
        return source.content;
  return "";
}

LineTracker *TableEdits::trackerOf(const std::string &path) {
  const auto [known, isNew] = trackers_.try_emplace(path);
  const std::shared_ptr<Sources> &sources = ports_.code->snapshot.sources;
  if (!isNew || path.empty() || !sources || !sources->inputs().isProjectFile(path) ||
      !llvm::sys::fs::exists(path))
    return known->second;
  const std::string compiled = compiledText(path);
  if (!compiled.empty() && !(others_.isSaved(path) && compiled == readFile(path)))
    known->second = &others_.since(path, compiled);
  return known->second;
}

// An edit anywhere in a function can change the code of its loops. Of another file only the lines
// with code are known, so there the lines beside them count.
bool TableEdits::isStale(const InstructionTable &table, const LoopModel &loop) {
  return llvm::any_of(loop.sources, [&](uint32_t index) {
    const InstructionTable::Source &source = table.sources[index];
    LineTracker *tracker = trackerOf(source.path);
    if (!tracker)
      return false;
    const FileCode::Function *function =
        source.path == ports_.code->path ? ports_.code->functionAt(source.line) : nullptr;
    return function ? !tracker->isUnchanged(function->line, function->endLine)
                    : !tracker->isUnchanged(source.line, source.line + 1);
  });
}

TablePointer TableEdits::follow(const TablePointer &table) {
  const auto hasEdits = [&](const InstructionTable::Source &source) {
    return trackerOf(source.path) != nullptr;
  };
  if (llvm::none_of(table->sources, hasEdits))
    return table;
  const auto moved = std::make_shared<InstructionTable>(*table);
  for (LoopModel &loop : moved->loops) {
    if (isStale(*table, loop))
      loop.markStale();
    moved->isStale |= loop.isStale;
  }
  if (table->outsideLoops && isStale(*table, *table->outsideLoops))
    moved->outsideLoops.reset();
  for (InstructionTable::Source &source : moved->sources)
    if (LineTracker *tracker = trackerOf(source.path)) {
      source.isStale = !tracker->currentOf(source.line);
      source.line = tracker->placeOf(source.line);
      moved->isStale |= source.isStale;
    }
  return moved;
}

} // namespace heatlens
