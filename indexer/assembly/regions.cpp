#include "indexer/assembly/regions.h"

namespace heatlens {
namespace {

struct Marked {
  llvm::StringRef name;
  uint32_t firstLine = 0;
  uint32_t lastLine = UINT32_MAX;
};

/// Regions may nest and overlap. An end without a name is that of the latest.
std::vector<Marked> findMarked(llvm::ArrayRef<llvm::StringRef> lines) {
  constexpr size_t mostRegions = 1000;
  std::vector<Marked> regions;
  for (const auto [index, line] : llvm::enumerate(lines)) {
    llvm::StringRef marker = line.split("LLVM-MCA-").second.split("*/").first;
    if (marker.consume_front("BEGIN") && regions.size() < mostRegions) {
      regions.push_back({marker.trim(), uint32_t(index + 2)});
    } else if (marker.consume_front("END")) {
      const auto open = llvm::find_if(llvm::reverse(regions), [&](const Marked &region) {
        return region.lastLine == UINT32_MAX &&
               (marker.trim().empty() || region.name == marker.trim());
      });
      if (open != regions.rend())
        open->lastLine = index + 1;
    }
  }
  return regions;
}

} // namespace

void addRegions(llvm::ArrayRef<llvm::StringRef> lines, std::vector<FunctionCode> &functions) {
  for (const Marked &marked : findMarked(lines))
    for (FunctionCode &function : functions) {
      const auto &rows = function.rows;
      const auto begin = std::ranges::lower_bound(rows, marked.firstLine, {}, &CodeRow::line);
      const auto end = std::ranges::upper_bound(rows, marked.lastLine, {}, &CodeRow::line);
      if (begin < end)
        function.regions.push_back({marked.name.empty() ? "unnamed" : marked.name.str(),
                                    uint32_t(begin - rows.begin()), uint32_t(end - rows.begin())});
    }
}

} // namespace heatlens
