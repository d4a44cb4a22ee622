#include "indexer/source/stored_route.h"

#include "indexer/support/files.h"

namespace heatlens {

StoredRoute::StoredRoute(llvm::StringRef unit, PathMap paths) : paths_(std::move(paths)) {
  ByteReader bytes(unit);
  unit_ = UnitMap::read(bytes);
}

FileUnits StoredRoute::unitsFor(const std::string &localPath, const Progress &) {
  std::vector<SourceFile> candidates;
  for (const SourceFile &file : unit_.files)
    if (llvm::sys::path::filename(file.path) == llvm::sys::path::filename(localPath))
      candidates.push_back({paths_.normalize(file.path), file.md5});
  FileUnits result;
  for (const SourceFile &match : paths_.match(localPath, candidates, result.problems))
    result.add(match, firstUnits(1), localPath);
  return result;
}

} // namespace heatlens
