#include "runner/building/private_copy.h"

#include "indexer/source/compile_commands.h"
#include "indexer/support/files.h"
#include "indexer/support/units.h"
#include "runner/run/interruptions.h"

#include <fstream>

namespace heatlens {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

constexpr size_t mostFiles = 500'000;
constexpr uint64_t mostBytes = uint64_t(20) << 30;

/// Ninja's logs have paths in a form that cannot be rewritten.
bool isLeftOut(StringRef name) {
  return llvm::is_contained({".git", ".ninja_deps", ".ninja_log", "perf.data", "perf.data.old"},
                            name);
}

std::vector<fs::directory_entry> entriesUnder(const std::string &folder, StringRef scratch) {
  std::vector<fs::directory_entry> entries;
  uint64_t bytes = 0;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::skip_permission_denied),
       end;
       entry != end; ++entry) {
    if (isLeftOut(entry->path().filename().string()) || entry->path() == scratch.str()) {
      entry.disable_recursion_pending();
      continue;
    }
    entries.push_back(*entry);
    bytes += !entry->is_symlink() && entry->is_regular_file() ? entry->file_size() : 0;
    if (entries.size() > mostFiles || bytes > mostBytes)
      fail("{0}: it is too large to copy; the limits are {1:N} files and {2}", folder, mostFiles,
           byteSize(mostBytes));
  }
  return entries;
}

/// Whether a path starts after this text, as it does after "-I", and not after "$(BUILD)".
bool endsBeforePath(StringRef before) {
  constexpr StringRef separators = " \t\r\n\"'=:;,(<>|@`[";
  const StringRef word =
      before.take_back(64).substr(before.take_back(64).find_last_of(separators) + 1);
  return word.empty() ||
         (word.starts_with("-") && !word.contains('/') && llvm::isAlpha(word.back()));
}

bool continuesName(StringRef after) {
  return !after.empty() && (llvm::isAlnum(after[0]) || StringRef("_-.+").contains(after[0]) ||
                            !llvm::isASCII(after[0]));
}

std::string escaped(StringRef path, StringRef space) {
  return llvm::join(llvm::split(path, ' '), space);
}

} // namespace

PrivateCopy::PrivateCopy(const BuildSystem &system, const Progress &progress)
    : prefix_(joinPath(canonicalPath(scratch_.path()), "tree")), originals_{system.root} {
  if (isInside(system.root, system.buildFolder))
    originals_ = {system.buildFolder};
  else if (!isInside(system.buildFolder, system.root))
    originals_.push_back(system.buildFolder);
  for (const std::string &spelling : llvm::concat<const std::string>(originals_, system.spellings))
    if (const std::string folder = canonicalPath(spelling); pathOf(folder) != folder)
      // As a shell or Make, and as Ninja, write a space.
      for (const char *space : {" ", "\\ ", "$ "})
        redirections_[escaped(spelling, space)] = escaped(pathOf(folder), space);
  try {
    for (const std::string &folder : originals_)
      copyFolder(folder, progress);
  } catch (const fs::filesystem_error &error) {
    fail("{0}: cannot copy it to {1}: {2}", error.path1().string(), scratch_.path(),
         error.code().message());
  }
}

std::string PrivateCopy::pathOf(const std::string &original) const {
  const auto holdsIt = [&](const std::string &folder) { return isInside(original, folder); };
  return llvm::any_of(originals_, holdsIt) ? prefix_ + original : original;
}

std::string PrivateCopy::redirected(StringRef text) const {
  std::string result;
  size_t done = 0;
  for (size_t at = 0; (at = text.find('/', at)) != StringRef::npos; at = std::max(at + 1, done))
    for (const auto &[spelling, inCopy] : redirections_)
      if (StringRef rest = text.drop_front(at); rest.consume_front(spelling) &&
                                                !continuesName(rest) &&
                                                endsBeforePath(text.take_front(at))) {
        result += text.slice(done, at).str() + inCopy;
        done = at + spelling.size();
        break;
      }
  return result + text.drop_front(done).str();
}

std::string PrivateCopy::asUsers(StringRef text) const {
  return llvm::join(llvm::split(text, prefix_), "");
}

void PrivateCopy::copyFolder(const std::string &folder, const Progress &progress) {
  const std::vector<fs::directory_entry> entries = entriesUnder(folder, canonicalPath(scratch()));
  fs::create_directories(pathOf(folder));
  for (const auto &[done, entry] : llvm::enumerate(entries)) {
    progress.report("Copying the project", double(done), double(entries.size()));
    if (Interruptions::haveCome())
      throw Cancelled();
    const std::string copy = pathOf(entry.path());
    if (entry.is_symlink()) {
      // A link to a link stays one, since a library is known by each of those names.
      const fs::path target = entry.path().parent_path() / fs::read_symlink(entry);
      const std::string place =
          joinPath(canonicalPath(target.parent_path().string()), target.filename().string());
      const std::string lexical = fs::path(place).lexically_normal();
      fs::create_symlink(pathOf(pathOf(lexical) != lexical ? lexical : canonicalPath(place)), copy);
    } else if (entry.is_directory()) {
      fs::create_directory(copy);
    } else if (entry.is_regular_file() && ::access(entry.path().c_str(), R_OK) == 0) {
      copyFile(entry.path());
    }
  }
  for (const fs::directory_entry &entry : entries)
    if (!entry.is_symlink() && fs::exists(pathOf(entry.path())))
      fs::last_write_time(pathOf(entry.path()), entry.last_write_time());
}

// Source stays as it is, so that an edit of the copy fits the original.
void PrivateCopy::copyFile(const std::string &path) const {
  constexpr uint64_t largestText = 256 << 20;
  constexpr size_t startBytes = 4096;
  const std::string copy = pathOf(path);
  fs::copy_file(path, copy);
  fs::permissions(copy, fs::perms::owner_write, fs::perm_options::add);
  const InputFile file(copy);
  if (isCSource(path) || isCHeader(path) || file.size() > largestText ||
      StringRef(file.readUpTo(0, startBytes)).contains('\0'))
    return;
  const std::string content = file.readUpTo(0, file.size());
  const std::string changed = redirected(content);
  if (changed != content && !(std::ofstream(copy, std::ios::binary) << changed).flush())
    fail("{0}: cannot write: {1}", copy, llvm::sys::StrError());
}

void PrivateCopy::touchSources() const {
  // Files get their times from a clock that is coarser than ours.
  constexpr std::chrono::milliseconds tick(12);
  std::this_thread::sleep_for(tick);
  const fs::file_time_type now = fs::file_time_type::clock::now();
  std::error_code error;
  for (fs::recursive_directory_iterator entry(prefix_, error), end; !error && entry != end;
       entry.increment(error))
    if (std::error_code ignored; !entry->is_symlink(ignored) && isCSource(entry->path().string()))
      fs::last_write_time(*entry, now, ignored);
  std::this_thread::sleep_for(tick);
}

} // namespace heatlens
