#include "indexer/jobs/cache.h"

#include "indexer/migrations/migrations.h"
#include "indexer/support/error.h"
#include "indexer/support/files.h"
#include "indexer/support/installation.h"
#include "indexer/support/version.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/xxhash.h>

#include <atomic>
#include <fcntl.h>
#include <link.h>
#include <llvm/Config/llvm-config.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace heatlens::cache {
namespace {

constexpr size_t hashDigits = 16;
constexpr uint64_t defaultBudgetMegabytes = 8192;

std::string hashOf(llvm::StringRef bytes) { return text("{0:x-16}", llvm::xxh3_64bits(bytes)); }

/// Those of the program and of its libraries from LLVM. Equal builds share entries, wherever they
/// are.
std::string listBuilds() {
  std::string builds = releaseVersion() + " " LLVM_VERSION_STRING " ";
  ::dl_iterate_phdr(
      [](dl_phdr_info *module, size_t, void *list) {
        const llvm::StringRef name = llvm::sys::path::filename(module->dlpi_name);
        if (!name.empty() && !name.starts_with("libLLVM") && !name.starts_with("libclang"))
          return 0;
        // The notes hold the build id.
        for (const auto &segment : llvm::ArrayRef(module->dlpi_phdr, module->dlpi_phnum))
          if (segment.p_type == PT_NOTE)
            static_cast<std::string *>(list)->append(
                // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives numbers.
                reinterpret_cast<const char *>(module->dlpi_addr + segment.p_vaddr),
                segment.p_memsz);
        return 0;
      },
      &builds);
  return hashOf(builds);
}

} // namespace

std::string directory() { return joinPath(userFolder("XDG_CACHE_HOME", ".cache"), "heatlens"); }

bool isWritable() {
  return !llvm::sys::fs::create_directories(directory()) && llvm::sys::fs::can_write(directory());
}

OutputFile scratchFile() {
  return isWritable() ? OutputFile(joinPath(directory(), "scratch"), OutputFile::Leftovers::Leave)
                      : OutputFile::scratch();
}

const std::string &revision() {
  static const std::string builds = listBuilds();
  return builds;
}

std::vector<std::string> otherVersionsOf(const std::string &entry) {
  const llvm::StringRef subject = llvm::StringRef(entry).rsplit('-').first;
  std::vector<std::string> others;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator file(directory(), error), end; !error && file != end;
       file.increment(error))
    if (const std::string &path = file->path();
        path != entry && path.starts_with(subject) && !path.ends_with(OutputFile::partialSuffix))
      others.push_back(path);
  std::ranges::sort(others, std::greater(), [](const std::string &path) {
    return FileStamp::of(path).modifiedNanoseconds;
  });
  return others;
}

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
    if (path == newEntry || path.ends_with(migrations::keptTextSuffix))
      continue;
    if (path.ends_with(OutputFile::partialSuffix)) {
      OutputFile::removeIfAbandoned(path);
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
  // Listing the cache for each of a large program's units would take quadratic time.
  static std::atomic<unsigned> stores = 0;
  const unsigned count = ++stores;
  try {
    save(entry, content);
  } catch (const Error &) {
    return;
  }
  if (llvm::isPowerOf2_32(count) || count % 256 == 0)
    makeRoom(entry);
}

void save(const std::string &path, llvm::StringRef content) {
  // If this fails, so does the next, with the cause.
  std::ignore = llvm::sys::fs::create_directories(llvm::sys::path::parent_path(path));
  OutputFile file(path, OutputFile::Leftovers::Leave);
  file.append(hashOf(content));
  file.append(content);
  file.commit();
}

} // namespace heatlens::cache
