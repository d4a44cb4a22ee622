#include "indexer/source/originals.h"

#include "indexer/jobs/store.h"
#include "indexer/source/path_map.h"
#include "indexer/support/files.h"

namespace heatlens {

std::optional<std::string> originalText(const std::string &path, const std::string &md5) {
  std::string content = readFile(path);
  return md5.empty() || hasMd5(content, md5) ? std::move(content) : store::kept(md5);
}

} // namespace heatlens
