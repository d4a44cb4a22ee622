#include "providers/comparing/changed_lines.h"

#include "indexer/source/line_tracker.h"
#include "providers/hotness/costliest.h"

namespace heatlens {

std::vector<LineChange> changedLines(const Comparison &comparison, const Progress &progress) {
  constexpr size_t mostFiles = 50;
  std::set<std::string> paths;
  for (const Snapshot *side : {&comparison.base, &comparison.current}) {
    const std::vector<FileCost> files = costliestFiles(*side, Scope::Project, mostFiles, progress);
    for (const FileCost &file : llvm::ArrayRef(files).take_front(mostFiles))
      paths.insert(file.path);
  }

  std::vector<LineChange> lines;
  for (const std::string &path : paths) {
    const FileHeat heat = fileHeat(comparison.current, path, Namesakes::Search, progress);
    const std::vector<llvm::StringRef> source = splitLines(heat.file->content);
    LineTracker edits(keysOfLines(heat.file->content), keysOfLines(readFile(path)));
    for (const auto &[line, change] : comparison.ofLines(heat, progress))
      lines.push_back({change, path, edits.placeOf(line),
                       line <= source.size() ? source[line - 1].trim().take_front(100).str() : ""});
  }
  std::ranges::stable_sort(lines, std::greater(), &Change::growth);
  return lines;
}

} // namespace heatlens
