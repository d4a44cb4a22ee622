// A project's copy lies under a scratch folder at its own whole path, so its parts keep their
// distances. Absolute paths in its text files and links are made to lead into the copy.
#pragma once

#include "indexer/support/progress.h"
#include "runner/building/build_system.h"
#include "runner/run/scratch_folder.h"

#include <map>

namespace heatlens {

class PrivateCopy {
public:
  /// Throws if the project is too large, or does not fit.
  PrivateCopy(const BuildSystem &system, const Progress &progress);

  /// It has the copy, and room for more.
  const std::string &scratch() const { return scratch_.path(); }
  /// What comes before a path of the user's.
  const std::string &prefix() const { return prefix_; }
  /// The user's folders that were copied.
  const std::vector<std::string> &originals() const { return originals_; }

  /// A canonical path outside those stays as it is.
  std::string pathOf(const std::string &original) const;
  /// With each path of the user's that it mentions leading into the copy.
  std::string redirected(llvm::StringRef text) const;
  /// The other way round.
  std::string asUsers(llvm::StringRef text) const;

  /// Makes the build system take every source file for changed.
  void touchSources() const;

private:
  void copyFolder(const std::string &folder, const Progress &progress);
  void copyFile(const std::string &path) const;

  const ScratchFolder scratch_;
  const std::string prefix_;
  std::vector<std::string> originals_;
  /// What stands for each spelling of a folder.
  std::map<std::string, std::string> redirections_;
};

} // namespace heatlens
