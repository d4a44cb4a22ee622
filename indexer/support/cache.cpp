#include "indexer/support/cache.h"

#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/xxhash.h>

#include <atomic>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace heatlens::cache {
namespace {

constexpr size_t hashDigits = 16;
constexpr uint64_t defaultBudgetMegabytes = 8192;

std::string hashOf(llvm::StringRef bytes) { return text("{0:x-16}", llvm::xxh3_64bits(bytes)); }

bool isAbandoned(const std::string &partialFile) {
  // Its writer takes the lock before the first byte.
  const int descriptor = ::open(partialFile.c_str(), O_RDONLY | O_CLOEXEC);
  const bool abandoned = descriptor >= 0 && FileStamp::of(partialFile).size > 0 &&
                         ::flock(descriptor, LOCK_SH | LOCK_NB) == 0;
  if (descriptor >= 0)
    ::close(descriptor);
  return abandoned;
}

} // namespace

std::string directory() {
  llvm::SmallString<128> base;
  if (!llvm::sys::path::cache_directory(base) || base.empty())
    llvm::sys::path::system_temp_directory(false, base);
  return joinPath(base, "heatlens");
}

bool isWritable() {
  return !llvm::sys::fs::create_directories(directory()) && llvm::sys::fs::can_write(directory());
}

OutputFile scratchFile() {
  return isWritable() ? OutputFile(joinPath(directory(), "scratch")) : OutputFile::scratch();
}

std::string revision() { return HEATLENS_VERSION "/2 "; }

std::vector<std::string> earlierRevisions() { return {"0.1.0 "}; }

std::string entryPath(llvm::StringRef subject, llvm::StringRef version, llvm::StringRef extension) {
  return joinPath(directory(), hashOf(subject) + "-" + hashOf(version) + extension.str());
}

// Moves the time of change, by which entries age. Readers would take a new time of modification
// for a rewrite.
void markUsed(const std::string &entry) {
  const std::array<timespec, 2> times = {{{0, UTIME_NOW}, {0, UTIME_OMIT}}};
  ::utimensat(AT_FDCWD, entry.c_str(), times.data(), 0);
}

uint64_t budgetBytes() {
  uint64_t megabytes = defaultBudgetMegabytes;
  if (const auto setting = llvm::sys::Process::GetEnv("HEATLENS_CACHE_MB"))
    if (llvm::StringRef(*setting).getAsInteger(10, megabytes))
      fail("HEATLENS_CACHE_MB must be a whole number of megabytes, not '{0}'", *setting);
  return llvm::SaturatingMultiply<uint64_t>(megabytes, 1 << 20);
}

void makeRoom(const std::string &newEntry) {
  const llvm::StringRef subject = llvm::sys::path::filename(newEntry).take_front(hashDigits);
  std::vector<std::pair<FileStamp, std::string>> entries;
  uint64_t used = FileStamp::of(newEntry).size;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator file(directory(), error), end; !error && file != end;
       file.increment(error)) {
    const std::string &path = file->path();
    if (path == newEntry)
      continue;
    if (path.ends_with(OutputFile::partialSuffix)) {
      if (isAbandoned(path))
        ::unlink(path.c_str());
    } else if (llvm::sys::path::filename(path).starts_with(subject)) {
      ::unlink(path.c_str());
    } else {
      used += entries.emplace_back(FileStamp::of(path), path).first.size;
    }
  }
  std::ranges::sort(entries, {}, [](const auto &entry) { return entry.first.changedNanoseconds; });
  const uint64_t budget = budgetBytes();
  for (const auto &[stamp, path] : entries)
    if (used > budget && ::unlink(path.c_str()) == 0)
      used -= stamp.size;
}

std::optional<std::string> load(const std::string &entry) {
  try {
    const std::string stored = readFile(entry);
    const llvm::StringRef content = llvm::StringRef(stored).substr(hashDigits);
    if (!stored.starts_with(hashOf(content)))
      return std::nullopt;
    markUsed(entry);
    return content.str();
  } catch (const Error &) {
    return std::nullopt;
  }
}

void store(const std::string &entry, llvm::StringRef content) {
  try {
    if (!isWritable())
      return;
    OutputFile file(entry);
    file.append(hashOf(content));
    file.append(content);
    file.commit();
    // Listing the cache for each of a large program's units would take quadratic time.
    static std::atomic<unsigned> stores = 0;
    if (llvm::isPowerOf2_32(++stores) || stores % 256 == 0)
      makeRoom(entry);
  } catch (const Error &) {
    return;
  }
}

} // namespace heatlens::cache
