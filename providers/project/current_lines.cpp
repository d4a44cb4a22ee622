#include "providers/project/current_lines.h"

#include "indexer/support/files.h"

namespace heatlens {

FollowedLine CurrentLines::follow(const SourceLine &place) {
  LineTracker &edits = since(place.file->path, place.file->content);
  return {place.file->path, ProfiledLine(place.line), CurrentLine(edits.placeOf(place.line)),
          !edits.currentOf(place.line)};
}

bool CurrentLines::isSaved(const std::string &path) const {
  const auto open = open_.find(path);
  return llvm::sys::fs::is_regular_file(path) &&
         (open == open_.end() || open->second == keysOfLines(readFile(path)));
}

LineTracker &CurrentLines::since(const std::string &path, llvm::StringRef earlier) {
  if (const auto known = trackers_.find(path); known != trackers_.end())
    return known->second;
  const std::vector<LineKey> original = keysOfLines(earlier);
  const auto open = open_.find(path);
  return trackers_
      .try_emplace(path, original,
                   open != open_.end()                    ? open->second
                   : llvm::sys::fs::is_regular_file(path) ? keysOfLines(readFile(path))
                                                          : original)
      .first->second;
}

} // namespace heatlens
