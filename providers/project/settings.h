#pragma once

#include "indexer/support/problem.h"

#include <map>
#include <string>
#include <vector>

namespace heatlens {

constexpr llvm::StringLiteral settingsFileName = ".heatlens.yaml";
/// As the value of `binary` it turns the search for one off, and as that of `base` the comparison.
constexpr llvm::StringLiteral noFile = "none";
/// As the value of `base`: the recording that the shown one took the place of, if there is one.
constexpr llvm::StringLiteral previousRecording = "previous";

/// What the user said about the inputs. An empty path leaves the choice to heatlens.
struct Settings {
  std::string profile;
  std::string binary;
  std::string compileCommandsDir;
  /// From folders of the build to folders here.
  std::map<std::string, std::string> pathMap;
  std::string cpu;
  std::string triple;
  std::string syntax;
  std::string measurements;
  std::string event;
  std::string process;
  std::string thread;
  /// Seconds.
  std::string from;
  std::string to;
  std::string base;
  std::string baseBinary;
  /// Folders and files that are the project's code, and that are not, whatever they look like.
  std::vector<std::string> projectPaths;
  std::vector<std::string> libraryPaths;

  /// Takes relative paths to start at `directory`.
  Settings resolved(const std::string &directory) const;
  bool operator==(const Settings &) const = default;
};

/// A setting whose value is one string. docs/settings.md describes them.
struct SettingKey {
  const char *name;
  std::string Settings::*member;
  bool isPath = false;
};
constexpr std::array<SettingKey, 14> settingKeys = {
    {{"profile", &Settings::profile, true},
     {"binary", &Settings::binary, true},
     {"compileCommandsDir", &Settings::compileCommandsDir, true},
     {"cpu", &Settings::cpu},
     {"triple", &Settings::triple},
     {"syntax", &Settings::syntax},
     {"measurements", &Settings::measurements, true},
     {"event", &Settings::event},
     {"process", &Settings::process},
     {"thread", &Settings::thread},
     {"from", &Settings::from},
     {"to", &Settings::to},
     {"base", &Settings::base, true},
     {"baseBinary", &Settings::baseBinary, true}}};

/// A setting whose value is a list of paths.
struct PathListKey {
  const char *name;
  std::vector<std::string> Settings::*member;
};
constexpr std::array<PathListKey, 2> pathListKeys = {
    {{"projectPaths", &Settings::projectPaths}, {"libraryPaths", &Settings::libraryPaths}}};

std::vector<std::string> namesOfSettings();

/// Reads a .heatlens.yaml, with its paths resolved. An unknown key becomes a problem.
Settings readSettingsFile(const std::string &path, std::vector<Problem> &problems);

/// The nearest of `start` and its parents that holds `name`, or "".
std::string nearestFolderWith(llvm::StringRef name, llvm::StringRef start);

/// The project's folder, for a user in `current` who asks about `file`, which may be empty.
std::string rootFor(const std::string &file, const std::string &current, const Settings &given);

} // namespace heatlens
