#pragma once

#include <string>
#include <vector>

namespace heatlens {

/// How a project is built, and where. All paths are canonical, unless they say otherwise.
struct BuildSystem {
  /// The values are stored.
  enum class Kind { Other, CMake, Meson, Make };

  Kind kind = Kind::Other;
  /// The project's top folder.
  std::string root;
  /// It may lie outside the root.
  std::string buildFolder;
  /// The other ways in which the build's files may spell those two.
  std::vector<std::string> spellings;
  /// For a shell in `commandFolder`. The first that makes the program is the one.
  std::vector<std::string> commands;
  std::string commandFolder;
};

/// For the program at this path, as seen from the current folder. `command` is the user's, or
/// empty. Throws if there is none and none is found.
BuildSystem findBuildSystem(const std::string &program, const std::string &command);

} // namespace heatlens
