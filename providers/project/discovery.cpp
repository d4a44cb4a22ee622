#include "providers/project/discovery.h"

#include "indexer/binary/debug_files.h"
#include "indexer/formats/foreign_formats.h"
#include "indexer/formats/readers.h"
#include "indexer/names/names.h"
#include "indexer/open/read_recording.h"
#include "indexer/source/compile_commands.h"

#include <llvm/Support/Path.h>

#include "indexer/support/parallel.h"
#include "providers/project/derived.h"
#include <deque>
#include <filesystem>

namespace heatlens {
namespace {

namespace fs = std::filesystem;

constexpr size_t mostEntries = 100'000;

bool startsLike(const std::string &path, size_t bytes, bool (*looksRight)(llvm::StringRef)) {
  try {
    return looksRight(openProfileFile(path).readUpTo(0, bytes));
  } catch (const Error &) {
    return false;
  }
}

bool isNamedLikeProfile(llvm::StringRef name) {
  const std::string lower = name.lower();
  return llvm::any_of(std::array{"prof", "fdo", "pgo", "heatidx", ".gcov", "perf", ".pb", ".folded",
                                 ".collapsed", "grind.out", "heaptrack."},
                      [&](const char *part) { return llvm::StringRef(lower).contains(part); }) &&
         !name.ends_with(OutputFile::partialSuffix) && !name.ends_with(".old");
}

bool isSurelyNamedAsProfile(llvm::StringRef name) {
  return name == "perf.data" || llvm::is_contained({".prof", ".afdo", ".heatidx", ".folded"},
                                                   llvm::sys::path::extension(name));
}

void classify(const std::string &path, FoundFiles &found) {
  const llvm::StringRef name = llvm::sys::path::filename(path);
  // The first line of a context-sensitive C++ profile can be this long.
  constexpr size_t profileStart = recordingStartBytes;
  if (isCSource(name) || isCHeader(name))
    found.cFiles.push_back(canonicalPath(path));
  else if (name == "compile_commands.json" || name == "compile_flags.txt")
    found.databases.push_back(llvm::sys::path::parent_path(path).str());
  else if (isNamedLikeProfile(name) && (startsLike(path, profileStart, looksLikeProfile) ||
                                        startsLike(path, profileStart, looksLikeRecording)))
    found.profiles.push_back(path);
  else if (isSurelyNamedAsProfile(name))
    found.brokenProfiles.push_back(path);
  else if ((name.contains(".so") || llvm::sys::fs::can_execute(path)) &&
           startsLike(path, 64, looksLikeProgram))
    found.programs.push_back(path);
}

struct Fit {
  /// Those in functions that the program has.
  uint64_t samples = 0;
  size_t functions = 0;
};

Fit fitOf(const ProfileIndex &index, const std::string &program) {
  const BinaryFile binary(program);
  if (!binary.hasCode() || (index.info().has(ProfileInfo::ProbeBased) && !binary.hasProbes()))
    return {};
  Fit fit;
  binary.forEachFunction([&](llvm::StringRef name, uint64_t, uint64_t) {
    const auto function = index.find(guidOf(name));
    const uint64_t total = function ? index.totals(*function).total : 0;
    ++fit.functions;
    // Every program has a main.
    if (name != "main" || index.info().shareOf(total) > 0.5)
      addCount(fit.samples, total);
  });
  return fit.samples > 0 && findDebugFile(binary).empty() ? Fit() : fit;
}

} // namespace

FoundFiles findFiles(const std::string &root, const Progress &progress) {
  FoundFiles found;
  size_t seen = 0;
  for (std::deque<std::string> folders = {root}; !folders.empty() && seen < mostEntries;
       folders.pop_front()) {
    progress.stopIfCancelled();
    std::error_code error;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator next(folders.front(), error), end;
         !error && next != end && seen++ < mostEntries; next.increment(error))
      entries.push_back(*next);
    std::ranges::sort(entries);
    for (const fs::directory_entry &entry : entries) {
      const std::string name = entry.path().filename();
      if (name.starts_with('.') || name == "node_modules" || name == "CMakeFiles")
        continue;
      // `perf record --threads` writes a folder.
      if (entry.is_regular_file(error) || fs::is_regular_file(entry.path() / "data.0", error))
        classify(entry.path(), found);
      if (!llvm::is_contained(found.profiles, entry.path()) && entry.is_directory(error) &&
          !entry.is_symlink(error))
        folders.push_back(entry.path());
    }
  }
  found.databases.erase(llvm::unique(found.databases), found.databases.end());
  std::map<std::string, std::pair<bool, uint64_t>> ranks;
  for (const std::string &profile : found.profiles)
    ranks[profile] = {found.profiles.size() == 1 || !isDerived(profile),
                      FileStamp::of(profile).modifiedNanoseconds};
  std::ranges::stable_sort(found.profiles, std::greater(),
                           [&](const std::string &profile) { return ranks[profile]; });
  std::map<std::string, uint64_t> times;
  for (const std::string &broken : found.brokenProfiles)
    times[broken] = FileStamp::of(broken).modifiedNanoseconds;
  std::ranges::stable_sort(found.brokenProfiles, std::greater(),
                           [&](const std::string &broken) { return times[broken]; });
  return found;
}

Problem whyBroken(const std::string &path) {
  try {
    const std::string start = openProfileFile(path).readUpTo(0, recordingStartBytes);
    if (const char *advice = foreignFormatOf(start))
      fail("{0}: {1}", path, advice);
    return Problem::error(start.empty() ? Problem::Code::EmptyFile : Problem::Code::NotAProfile,
                          path);
  } catch (const Error &error) {
    return Problem::behind(error);
  }
}

std::string bestBinaryFor(const ProfileIndex &index, llvm::ArrayRef<std::string> programs,
                          const Progress &progress) {
  std::vector<Fit> fits(programs.size());
  forEachInParallel(programs.size(), [&](size_t item, unsigned) {
    progress.report("Looking for the profiled binary", item, programs.size());
    try {
      fits[item] = fitOf(index, programs[item]);
    } catch (const DamagedCacheEntry &) {
      throw;
    } catch (const Error &) {
      return;
    }
  });
  // Tests link the program's code too, and add their own.
  const auto best = std::ranges::max_element(
      fits, {}, [](const Fit &fit) { return std::pair(fit.samples, ~fit.functions); });
  return best == fits.end() || best->samples == 0 ? "" : programs[best - fits.begin()];
}

} // namespace heatlens
