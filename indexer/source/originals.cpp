#include "indexer/source/originals.h"

#include "indexer/source/path_map.h"
#include "indexer/support/cache.h"
#include "indexer/support/files.h"

namespace heatlens {
namespace {

std::string entryOf(const std::string &key) { return cache::entryPath(key, "", ".source"); }

} // namespace

void keepOriginal(const std::string &key, llvm::StringRef content) {
  if (keptOriginal(key) != content)
    cache::store(entryOf(key), content);
}

std::optional<std::string> keptOriginal(const std::string &key) {
  return cache::load(entryOf(key));
}

std::optional<std::string> originalText(const std::string &path, const std::string &md5) {
  std::string content = readFile(path);
  return md5.empty() || hasMd5(content, md5) ? std::move(content) : keptOriginal(md5);
}

} // namespace heatlens
