#include "indexer/migrations/migrations.h"

#include "indexer/support/files.h"
#include "indexer/support/output_file.h"

namespace heatlens::migrations {

namespace fs = llvm::sys::fs;

void moveEntriesToStore(const std::string &cache, const std::string &store) try {
  std::error_code error;
  for (fs::directory_iterator file(cache, error), end; !error && file != end;
       file.increment(error)) {
    if (!file->path().ends_with(keptTextSuffix))
      continue;
    const std::string entry = joinPath(store, llvm::sys::path::filename(file->path()));
    if (!fs::exists(entry) && !fs::create_directories(store, true, fs::owner_all))
      saveFile(entry, readFile(file->path()));
    if (!fs::exists(entry) || fs::remove(file->path()))
      return;
  }
} catch (const Error &) { // NOLINT(bugprone-empty-catch): the entries stay, for the next try.
}

std::string keyByIdentity(llvm::StringRef kind, const ProfileInfo &info, const std::string &path) {
  return text("{0} {1} {2}", kind, info.identity, path);
}

std::string keyOfCrash(const ProfileInfo &info) { return text("crash {0}", info.fingerprint); }

} // namespace heatlens::migrations
