#pragma once

#include "runner/building/private_copy.h"
#include "runner/building/stand_in.h"
#include "runner/run/preloaded.h"

namespace heatlens {

/// The programs and libraries that one build made, kept apart from the next.
struct Products {
  /// By the path in the copy, where each is kept.
  std::map<std::string, std::string> files;

  /// Puts them back in the copy.
  void install() const;
};

/// Builds the private copy with the user's own command.
class Builder {
public:
  /// `program` is its path in the copy.
  Builder(const BuildSystem &system, const PrivateCopy &copy, std::string program);

  /// Throws with the end of the build's messages if it fails, and Cancelled.
  Products build(const Recipe &recipe);
  /// Runs a shell command in a folder of the copy, as a part of the last build. Throws like that.
  void run(llvm::StringRef what, const std::string &command, const std::string &folder,
           std::vector<std::string> variables = {}) const;

  /// Of the last build.
  const std::vector<BuildStep> &steps() const { return steps_; }

private:
  Products buildWith(const std::string &command);

  const PrivateCopy &copy_;
  const std::string program_;
  const std::string commandFolder_;
  /// Only one is left after the first build.
  std::vector<std::string> commands_;
  const Preloaded hook_;
  const StandInFolder folder_;
  const Descriptor guard_;
  std::vector<BuildStep> steps_;
  size_t builds_ = 0;
};

/// The path of this program.
std::string ownExecutable();

} // namespace heatlens
