#include "indexer/source/stored_route.h"

#include "indexer/support/files.h"

namespace heatlens {

StoredRoute::StoredRoute(llvm::StringRef unit, PathMap paths) : paths_(std::move(paths)) {
  ByteReader bytes(unit);
  unit_ = UnitMap::read(bytes);
  for (const auto &[id, file] : llvm::enumerate(unit_.files))
    byName_[llvm::sys::path::filename(paths_.hasRenames() ? paths_.normalize(file.path)
                                                          : file.path)]
        .push_back(id);
}

FileUnits StoredRoute::unitsFor(const std::string &localPath, const Progress &) {
  std::vector<SourceFile> candidates;
  for (const uint32_t id : byName_.lookup(llvm::sys::path::filename(localPath)))
    candidates.push_back({paths_.normalize(unit_.files[id].path), unit_.files[id].md5});
  FileUnits result;
  for (const SourceFile &match : paths_.match(localPath, candidates, result.problems))
    result.add(match, firstUnits(1), localPath);
  return result;
}

} // namespace heatlens
