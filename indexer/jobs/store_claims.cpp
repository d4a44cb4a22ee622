#include "indexer/jobs/store_claims.h"

#include "indexer/jobs/store.h"
#include "indexer/support/output_file.h"

#include <sys/file.h>

#include <filesystem>

namespace heatlens::store {
namespace {

namespace fs = std::filesystem;

// A profile's claims are one file of words, each ending in a NUL. A word is a folder in which the
// profile was seen, the name of an entry, or this:
constexpr llvm::StringLiteral forGood = "!";

std::string claimsFolder() { return joinPath(directory(), "claims"); }

std::string claimsOf(const Owner &owner) {
  return joinPath(claimsFolder(), llvm::utohexstr(owner.fingerprint));
}

std::vector<std::string> filesIn(const std::string &folder) {
  std::vector<std::string> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error))
    if (std::error_code gone; entry->is_regular_file(gone))
      files.push_back(entry->path());
  return files;
}

std::set<std::string> wordsOf(const std::string &claims) {
  std::set<std::string> words;
  const std::string content = llvm::sys::fs::exists(claims) ? readFile(claims) : "";
  for (const llvm::StringRef word : llvm::split(content, '\0'))
    words.insert(word.str());
  words.erase("");
  return words;
}

void addWords(const std::string &claims, llvm::ArrayRef<std::string> words) {
  // One command may claim thousands of source files, so the file is read again only if another
  // process has changed it.
  static std::mutex mutex;
  static FileStamp lastStamp;
  static std::set<std::string> known;
  const std::lock_guard lock(mutex);
  if (const FileStamp stamp = FileStamp::of(claims); stamp != lastStamp) {
    known = wordsOf(claims);
    lastStamp = stamp;
  }
  std::string added;
  for (const std::string &word : words)
    if (!known.contains(word))
      added += word + '\0';
  if (added.empty())
    return;
  const Descriptor file = Descriptor::open(claims, O_WRONLY | O_CREAT | O_APPEND);
  errno = file ? ENOSPC : errno;
  if (!file || ::write(file.get(), added.data(), added.size()) != ssize_t(added.size()))
    fail("{0}: cannot write: {1}", claims, llvm::sys::StrError());
  known.insert(words.begin(), words.end());
  lastStamp = FileStamp::of(file.path());
}

/// Empty unless the file is a perf.data.
std::optional<uint64_t> fingerprintOfRecording(const std::string &path) {
  try {
    const InputFile file(path);
    return file.readUpTo(0, 8) == "PERFILE2" ? std::optional(fingerprintOf(file)) : std::nullopt;
  } catch (const Error &) {
    return std::nullopt;
  }
}

void claimEarlierEntries() {
  const std::string claims = joinPath(claimsFolder(), "earlier");
  if (llvm::sys::fs::exists(claims))
    return;
  if (const std::error_code error = llvm::sys::fs::create_directories(claimsFolder()))
    fail("{0}: cannot write: {1}", directory(), error.message());
  std::vector<std::string> words = {forGood.str()};
  for (const std::string &entry : filesIn(directory()))
    words.push_back(shortPath(entry, directory()));
  addWords(claims, words);
}

/// Finds recordings, and looks at each folder once.
class Whereabouts {
public:
  bool hasRecording(const std::string &folder, llvm::StringRef fingerprint) {
    const auto [known, isNew] = found_.try_emplace(folder);
    if (isNew)
      for (const std::string &file : filesIn(folder))
        if (const std::optional<uint64_t> own = fingerprintOfRecording(file))
          known->second.insert(llvm::utohexstr(*own));
    return known->second.contains(fingerprint.str());
  }

private:
  std::map<std::string, std::set<std::string>> found_;
};

void removeUnlessLocked(const std::string &path) {
  if (const Descriptor file = Descriptor::open(path, O_RDONLY);
      file && ::flock(file.get(), LOCK_EX | LOCK_NB) == 0)
    ::unlink(path.c_str());
}

} // namespace

void claim(const Owner &owner, llvm::ArrayRef<std::string> entries) {
  claimEarlierEntries();
  std::vector<std::string> words = {
      fingerprintOfRecording(owner.path)
          ? llvm::sys::path::parent_path(canonicalPath(owner.path)).str()
          : forGood.str()};
  for (const std::string &entry : entries)
    words.push_back(shortPath(entry, directory()));
  addWords(claimsOf(owner), words);
}

void noteSeen(const Owner &owner) {
  try {
    if (llvm::sys::fs::exists(claimsOf(owner)))
      claim(owner, {});
  } catch (const Error &) { // NOLINT(bugprone-empty-catch): a read-only store drops nothing either.
  }
}

void dropUnneeded(Dropping when) {
  const auto now = fs::file_time_type::clock::now();
  const auto grace = std::chrono::days(when == Dropping::AtOnce ? 0 : 30);
  Whereabouts whereabouts;
  std::set<std::string> ofPresent;
  std::set<std::string> needed;
  std::set<std::string> unneeded;
  for (const std::string &claims : filesIn(claimsFolder())) {
    const std::set<std::string> words = wordsOf(claims);
    const bool isPresent = llvm::any_of(words, [&](const std::string &word) {
      return word.starts_with('/') &&
             whereabouts.hasRecording(word, llvm::sys::path::filename(claims));
    });
    // The file's time is when its profile was last seen.
    std::error_code ignored;
    if (isPresent) {
      fs::last_write_time(claims, now, ignored);
      ofPresent.insert(words.begin(), words.end());
    }
    const bool isNeeded = isPresent || words.contains(forGood.str()) ||
                          fs::last_write_time(claims, ignored) + grace > now;
    (isNeeded ? needed : unneeded).insert(words.begin(), words.end());
    if (!isNeeded)
      ::unlink(claims.c_str());
  }
  for (const std::string &entry : filesIn(directory()))
    if (const std::string name = shortPath(entry, directory());
        unneeded.contains(name) && !needed.contains(name))
      ::unlink(entry.c_str());
  for (const std::string &build : filesIn(pathOfBuild("")))
    if (build.ends_with(OutputFile::partialSuffix))
      OutputFile::removeIfAbandoned(build);
    else if (!ofPresent.contains(shortPath(build, directory())))
      removeUnlessLocked(build);
}

} // namespace heatlens::store
