#include "indexer/jobs/store.h"

#include "indexer/jobs/cache.h"
#include "indexer/support/files.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

#include "indexer/support/error.h"
#include <unistd.h>

namespace heatlens::store {
namespace {

namespace fs = llvm::sys::fs;
using llvm::sys::path::filename;

std::string earlierEntryOf(const std::string &key) {
  return cache::entryPath(key, "", cache::keptTextSuffix);
}

std::string entryOf(const std::string &key) {
  return joinPath(directory(), filename(earlierEntryOf(key)));
}

/// Release 0.1.0 kept these entries in the cache, under the same names.
void takeOverFromCache() {
  static std::mutex mutex;
  static std::string lastSearched;
  const std::lock_guard lock(mutex);
  if (lastSearched == cache::directory())
    return;
  lastSearched = cache::directory();
  std::error_code error;
  for (fs::directory_iterator file(cache::directory(), error), end; !error && file != end;
       file.increment(error)) {
    if (!file->path().ends_with(cache::keptTextSuffix))
      continue;
    const std::string entry = joinPath(directory(), filename(file->path()));
    const std::optional<std::string> content = cache::load(file->path());
    if (!content || fs::exists(entry) || cache::save(entry, *content))
      ::unlink(file->path().c_str());
  }
}

} // namespace

std::string directory() {
  const std::string chosen = llvm::sys::Process::GetEnv("XDG_DATA_HOME").value_or("");
  if (chosen.starts_with('/'))
    return joinPath(chosen, "heatlens");
  llvm::SmallString<128> home;
  llvm::sys::path::home_directory(home);
  return joinPath(home, ".local/share/heatlens");
}

void keep(const std::string &key, llvm::StringRef content) {
  if (kept(key) != content)
    cache::save(entryOf(key), content);
}

std::optional<std::string> kept(const std::string &key) {
  takeOverFromCache();
  std::optional<std::string> content = cache::load(entryOf(key));
  return content ? content : cache::load(earlierEntryOf(key));
}

void keepFile(const std::string &key, const std::string &path) {
  const std::string entry = pathOfFile(key);
  const std::string partial = text("{0}.{1}{2}", entry, ::getpid(), OutputFile::partialSuffix);
  if (fs::create_directories(directory()))
    return;
  if (!fs::create_hard_link(path, partial) || !fs::copy_file(path, partial))
    ::rename(partial.c_str(), entry.c_str());
  ::unlink(partial.c_str());
}

std::string pathOfFile(const std::string &key) {
  return joinPath(directory(), filename(cache::entryPath(key, "", ".kept")));
}

} // namespace heatlens::store
