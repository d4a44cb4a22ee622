#include "providers/project/inputs.h"

#include "indexer/jobs/cache.h"
#include "indexer/support/archive.h"
#include "providers/project/renames.h"

namespace heatlens {
namespace {

using Origin = Choice::Origin;

Choice foundAmong(const std::string &path, size_t candidates, Origin rule) {
  return {path, path.empty() ? Origin::NoneFound : rule, false, candidates};
}

double secondsIn(const char *key, const std::string &value) {
  // Nanoseconds of that still fit 64 bits.
  constexpr double longest = 1e9;
  double seconds = 0;
  if (!value.empty() && !(llvm::to_float(value, seconds) && seconds >= 0 && seconds < longest))
    fail("{0}: '{1}' is not a number of seconds", key, value);
  return seconds;
}

} // namespace

RecordingOptions Inputs::recordingOptions() const {
  const double from = secondsIn("from", settings_.from);
  const double to = secondsIn("to", settings_.to);
  if (!settings_.to.empty() && to <= from)
    fail("to: {0} s is not after the start of the range", settings_.to);
  return {settings_.event, settings_.process, settings_.thread, binary_.path, from, to};
}

Inputs::Inputs(std::string root, const Settings &given, Origin origin) : paths_(root, {}) {
  Settings stored;
  if (const std::string folder = nearestFolderWith(settingsFileName, root); !folder.empty()) {
    settingsFile_ = joinPath(folder, settingsFileName);
    stored = readSettingsFile(settingsFile_, problems_);
  }
  const auto choose = [&](std::string Settings::*key) -> Choice {
    if (!(given.*key).empty())
      return {given.*key, origin, true};
    return {stored.*key, Origin::SettingsFile, !(stored.*key).empty()};
  };
  profile_ = choose(&Settings::profile);
  binary_ = choose(&Settings::binary);
  database_ = choose(&Settings::compileCommandsDir);
  if (binary_.path == noFile)
    binary_.path.clear();
  else if (!binary_.isGiven && database_.isGiven)
    binary_ = {"", Origin::NotSought, true};
  settings_ = stored;
  for (const SettingKey &key : settingKeys)
    settings_.*key.member = choose(key.member).path;
  for (const PathListKey &key : pathListKeys)
    if (!(given.*key.member).empty())
      settings_.*key.member = given.*key.member;
  if (!llvm::is_contained({"", "att", "intel"}, llvm::StringRef(settings_.syntax)))
    problems_.push_back(Problem::warning(Problem::Code::UnknownSyntax, settings_.syntax));
  for (const auto &[from, to] : given.pathMap)
    stored.pathMap[from] = to;
  paths_ = PathMap(std::move(root), std::move(stored.pathMap));
  paths_.setRenames(renamesIn(paths_.root()));
  ownCode_ = {paths_.root(), settings_.projectPaths, settings_.libraryPaths};
}

Choice Inputs::profile(const Progress &progress) {
  if (profile_.isGiven)
    return profile_;
  try {
    for (const std::string &used : profilesInCommands(progress))
      if (llvm::sys::fs::is_regular_file(used))
        return {used, Origin::CompileCommands};
  } catch (const Error &) { // NOLINT(bugprone-empty-catch): reported when source is compiled.
  }
  const std::vector<std::string> &profiles = found(progress).profiles;
  if (llvm::sys::fs::is_regular_file(preferredProfile))
    return {preferredProfile, Origin::Newest};
  if (profiles.empty())
    return {"", Origin::NoneFound};
  const auto timeOf = [](const std::string &path) {
    return FileStamp::of(path).modifiedNanoseconds;
  };
  const bool isNewest = timeOf(std::ranges::max(profiles, {}, timeOf)) == timeOf(profiles.front());
  return foundAmong(profiles.front(), profiles.size(),
                    isNewest ? Origin::Newest : Origin::NewestOriginal);
}

bool Inputs::isNewestFound(const Choice &chosen) const {
  return !chosen.isGiven && chosen.origin != Origin::CompileCommands &&
         (chosen.path.empty() || chosen.path != preferredProfile);
}

std::vector<std::string> Inputs::fallbacksFor(const Choice &chosen, const Progress &progress) {
  std::vector<std::string> others;
  // With a filter, the fault may be the filter's.
  if (isNewestFound(chosen) && (settings_.event + settings_.process + settings_.thread).empty())
    others = found(progress).profiles;
  std::erase(others, chosen.path);
  return others;
}

std::vector<std::string> Inputs::brokenBefore(const Choice &chosen, const Progress &progress) {
  std::vector<std::string> newer;
  if (isNewestFound(chosen))
    newer = found(progress).brokenProfiles;
  std::erase_if(newer, [&](const std::string &path) {
    return FileStamp::of(path).modifiedNanoseconds < FileStamp::of(chosen.path).modifiedNanoseconds;
  });
  return newer;
}

// A large database takes seconds to read, and most commands need nothing else of it.
std::vector<std::string> Inputs::profilesInCommands(const Progress &progress) {
  const std::string folder = database(progress).path;
  if (folder.empty())
    return {};
  const FileStamp stamp = FileStamp::of(joinPath(folder, "compile_commands.json"));
  const std::string entry = cache::entryPath(
      text("profiles in {0} for {1}", folder, root()),
      cache::revision() + packed(stamp) + packed(FileStamp::of(settingsFile_)), ".list");
  if (const std::optional<std::string> cached = cache::load(entry))
    return unpacked<std::vector<std::string>>(*cached);
  const std::vector<std::string> used =
      mayNameProfile(folder) ? commands(progress)->profilesUsed() : std::vector<std::string>();
  if (stamp.size > 1 << 20)
    cache::store(entry, packed(used));
  return used;
}

Choice Inputs::binary(const ProfileIndex &index, const Progress &progress) {
  if (binary_.isGiven)
    return binary_;
  const std::vector<std::string> &programs = found(progress).programs;
  return foundAmong(bestBinaryFor(index, programs, progress), programs.size(), Origin::BestFit);
}

Choice Inputs::database(const Progress &progress) {
  if (database_.isGiven)
    return database_;
  const std::vector<std::string> &folders = found(progress).databases;
  return foundAmong(folders.empty() ? "" : folders.front(), folders.size(), Origin::First);
}

std::shared_ptr<const CompileCommands> Inputs::commands(const Progress &progress) {
  return commands_.get(progress, [&](const Progress &shared) {
    return std::make_shared<const CompileCommands>(database(shared).path, found(shared).cFiles,
                                                   paths_);
  });
}

const FoundFiles &Inputs::found(const Progress &progress) {
  return found_.get(progress, [&](const Progress &shared) { return findFiles(root(), shared); });
}

Problem Inputs::missingProfile(const Progress &progress) {
  const std::vector<std::string> &broken = found(progress).brokenProfiles;
  return broken.empty()
             ? Problem::error(Problem::Code::NoProfile, root())
             : Problem::error(Problem::Code::OnlyBrokenProfile, whyBroken(broken.front()));
}

} // namespace heatlens
