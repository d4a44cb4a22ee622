#include "queries/source_lines.h"

#include "indexer/support/files.h"

namespace heatlens {

std::map<uint32_t, std::string> askSourceLines(const std::string &path, uint32_t first,
                                               uint32_t last) {
  const std::string content = llvm::sys::fs::is_regular_file(path) ? readFile(path) : "";
  const std::vector<llvm::StringRef> all = splitLines(content);
  std::map<uint32_t, std::string> lines;
  for (uint32_t line = std::max(1U, first); line <= std::min<size_t>(last, all.size()); ++line)
    lines[line] = all[line - 1];
  return lines;
}

} // namespace heatlens
