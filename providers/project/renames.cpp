#include "providers/project/renames.h"

#include "indexer/jobs/store.h"
#include "indexer/support/tagged.h"

namespace heatlens {
namespace {

/// The store keeps it with tags.
struct Renames {
  /// The latest comes first. Each leads straight to today's name.
  std::vector<PathMap::Rename> all;
};

std::string keyOf(const std::string &root) { return "renames " + root; }

Renames keptRenames(const std::string &root) {
  return tagged::decode<Renames>(store::kept(keyOf(root)).value_or(""));
}

} // namespace

void noteRename(const std::string &root, const PathMap::Rename &rename) {
  // The entry has no owner, so it must stay small.
  constexpr size_t mostKept = 1000;
  Renames renames = {{rename}};
  for (PathMap::Rename &earlier : keptRenames(root).all) {
    if (isInside(earlier.to, rename.from)) {
      earlier.to = rename.to + earlier.to.substr(rename.from.size());
    } else if (isInside(rename.from, earlier.to)) {
      const std::string inFolder = rename.from.substr(earlier.to.size());
      renames.all.push_back({earlier.from + inFolder, rename.to});
    }
    if (earlier.from != earlier.to && earlier.from != rename.from && renames.all.size() < mostKept)
      renames.all.push_back(std::move(earlier));
  }
  store::keep(keyOf(root), tagged::encode(renames));
}

std::vector<PathMap::Rename> renamesIn(const std::string &root) {
  std::vector<PathMap::Rename> renames = keptRenames(root).all;
  std::erase_if(renames, [](const PathMap::Rename &rename) {
    return llvm::sys::fs::exists(rename.from) || !llvm::sys::fs::exists(rename.to);
  });
  return renames;
}

} // namespace heatlens
