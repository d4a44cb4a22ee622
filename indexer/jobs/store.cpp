#include "indexer/jobs/store.h"

#include "indexer/jobs/cache.h"
#include "indexer/migrations/migrations.h"
#include "indexer/support/files.h"
#include "indexer/support/installation.h"

#include <llvm/Support/Path.h>

#include <sys/file.h>

#include <filesystem>

namespace heatlens::store {
namespace {

namespace fs = llvm::sys::fs;
using llvm::sys::path::filename;

std::string entryOf(const std::string &key) {
  return joinPath(directory(), filename(cache::entryPath(key, "", migrations::keptTextSuffix)));
}

std::string temporaryDirectory;
std::mutex failureMutex;
std::string lastFailure;

/// Returns whether `write` succeeded. The store is never worth ending a command for.
bool attempt(llvm::function_ref<void()> write) {
  try {
    write();
    return true;
  } catch (const Error &error) {
    const std::lock_guard lock(failureMutex);
    lastFailure = llvm::StringRef(error.what()).rsplit(": ").second;
    return false;
  }
}

void check(std::error_code error, const std::string &path) {
  if (error)
    fail("{0}: cannot write: {1}", path, error.message());
}

} // namespace

void useDirectory(std::string path) { temporaryDirectory = std::move(path); }

std::string directory() {
  if (!temporaryDirectory.empty())
    return temporaryDirectory;
  return joinPath(userFolder("XDG_DATA_HOME", ".local/share"), "heatlens");
}

void keep(const std::string &key, llvm::StringRef content, const std::optional<Owner> &owner) {
  const bool isKept = kept(key) == content;
  attempt([&] {
    if (owner)
      claim(*owner, entryOf(key));
    if (!isKept)
      cache::save(entryOf(key), content);
  });
}

std::optional<std::string> kept(const std::string &key, const std::optional<Owner> &owner) {
  std::optional<std::string> content = cache::load(entryOf(key));
  // Only a cache from before there was a store has the entry, so others are never searched.
  if (const std::string earlier = joinPath(cache::directory(), filename(entryOf(key)));
      !content && fs::exists(earlier)) {
    content = cache::load(earlier);
    migrations::moveEntriesToStore(cache::directory(), directory());
  }
  if (content && owner)
    attempt([&] { claim(*owner, entryOf(key)); });
  return content;
}

void keepFile(const std::string &key, const std::string &path, const Owner &owner) {
  const std::string entry = pathOfFile(key);
  const std::string partial = text("{0}.{1}{2}", entry, ::getpid(), OutputFile::partialSuffix);
  if (!fs::exists(path))
    return;
  attempt([&] {
    claim(owner, entry);
    if (fs::create_hard_link(path, partial))
      check(fs::copy_file(path, partial), entry);
    check(fs::rename(partial, entry), entry);
  });
  ::unlink(partial.c_str());
}

Descriptor keepBuild(const std::string &name, const std::string &path, const FileStamp &stamp) {
  const std::string entry = pathOfBuild(name);
  const auto locked = [&] {
    Descriptor file = Descriptor::open(entry, O_RDONLY);
    ::flock(file.get(), LOCK_SH);
    return file;
  };
  // A smaller one is the same build, stripped.
  if (Descriptor earlier = locked(); FileStamp::of(entry).size >= stamp.size)
    return earlier;
  Descriptor lock;
  attempt([&] {
    check(fs::create_directories(pathOfBuild(""), true, fs::owner_all), entry);
    OutputFile copy(entry, OutputFile::Leftovers::Leave);
    constexpr uint64_t pieceBytes = 1 << 20;
    const InputFile original(path);
    for (uint64_t done = 0; done < original.size(); done += pieceBytes)
      copy.append(original.readUpTo(done, pieceBytes));
    if (!FileStamp::of(path).hasSameContent(stamp))
      return;
    // Source files that are newer than their binary are suspect, so the copy has the same time.
    const llvm::sys::TimePoint<> modified{std::chrono::nanoseconds(stamp.modifiedNanoseconds)};
    check(fs::setLastAccessAndModificationTime(copy.descriptor(), modified), entry);
    copy.commit();
    lock = locked();
  });
  return lock;
}

std::string pathOfBuild(llvm::StringRef name) {
  // The name may come from a recording, and must not lead out of the folder. perf's format has room
  // for 40 digits, and pads shorter ids.
  return joinPath(joinPath(directory(), "builds"),
                  name.take_while(llvm::isHexDigit).take_front(40).rtrim('0'));
}

void claimBuilds(const Owner &owner, llvm::ArrayRef<std::string> names) {
  std::vector<std::string> entries;
  llvm::append_range(entries, llvm::map_range(names, pathOfBuild));
  attempt([&] { claim(owner, entries); });
}

std::optional<Problem> failure() {
  const std::lock_guard lock(failureMutex);
  if (lastFailure.empty())
    return std::nullopt;
  return Problem::warning(Problem::Code::StoreUnwritable, directory(), lastFailure);
}

uint64_t bytesUsed() {
  uint64_t bytes = 0;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(directory(), error), end;
       !error && entry != end; entry.increment(error))
    if (std::error_code gone; entry->is_regular_file(gone))
      bytes += FileStamp::of(entry->path()).size;
  return bytes;
}

std::string pathOfFile(const std::string &key) {
  return joinPath(directory(), filename(cache::entryPath(key, "", ".kept")));
}

} // namespace heatlens::store
