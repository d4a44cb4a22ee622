#include "runner/run/scratch_folder.h"

#include "indexer/support/files.h"

#include <sys/file.h>

#include <filesystem>

namespace heatlens {
namespace {

namespace fs = std::filesystem;

constexpr llvm::StringLiteral prefix = "heatlens-scratch-";

void removeAbandoned(const fs::path &parent) {
  std::error_code error;
  for (fs::directory_iterator entry(parent, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!entry->path().filename().string().starts_with(prefix))
      continue;
    const Descriptor folder = Descriptor::open(entry->path(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    // An empty one may have been made just now, and not be locked yet.
    if (std::error_code ignored; folder && !fs::is_empty(entry->path(), ignored) &&
                                 ::flock(folder.get(), LOCK_EX | LOCK_NB) == 0)
      fs::remove_all(entry->path(), ignored);
  }
}

} // namespace

ScratchFolder::ScratchFolder() {
  llvm::SmallString<128> parent;
  llvm::sys::path::system_temp_directory(/*ErasedOnReboot=*/true, parent);
  removeAbandoned(parent.c_str());
  path_ = absolutePath(joinPath(parent, prefix.str() + "XXXXXX"));
  if (!::mkdtemp(path_.data()))
    fail("{0}: cannot make a temporary folder here: {1}", parent, llvm::sys::StrError());
  lock_ = Descriptor::open(path_, O_RDONLY);
  ::flock(lock_.get(), LOCK_EX);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

} // namespace heatlens
