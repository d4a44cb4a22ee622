#pragma once

#include "indexer/support/error.h"

#include <map>
#include <string>
#include <vector>

namespace heatlens {

constexpr llvm::StringLiteral settingsFileName = ".heatlens.yaml";
/// As the value of `binary`, it turns the search for one off.
constexpr llvm::StringLiteral noBinary = "none";

/// What the user said about the inputs. An empty path leaves the choice to heatlens.
struct Settings {
  std::string profile;
  std::string binary;
  std::string compileCommandsDir;
  /// From folders of the build to folders here.
  std::map<std::string, std::string> pathMap;

  /// Takes relative paths to start at `directory`.
  Settings resolved(const std::string &directory) const;
  bool operator==(const Settings &) const = default;
};

/// Reads a .heatlens.yaml, with its paths resolved. An unknown key becomes a problem.
Settings readSettingsFile(const std::string &path, std::vector<Problem> &problems);

/// The nearest of `start` and its parents that holds `name`, or "".
std::string nearestFolderWith(llvm::StringRef name, llvm::StringRef start);

/// The project's folder, for a user in `current` who asks about `file`, which may be empty.
std::string rootFor(const std::string &file, const std::string &current, const Settings &given);

} // namespace heatlens
