#pragma once

#include "indexer/binary/debug_files.h"
#include "indexer/recording/stacks/stacks.h"

namespace heatlens {

/// What came of looking a module's addresses up.
struct ModuleOutcome {
  /// False if the recording has all its frames already.
  bool isNeeded = false;
  Build build;
  bool fitsHints = true;
  std::string error;
};

/// Adds problems that say which file's samples have no line, and why. Throws if the user's program
/// is of another build and nothing else of theirs has samples.
void explainModules(const std::string &recording, const std::string &given,
                    llvm::ArrayRef<ModuleOutcome> outcomes, StackSet &set);

/// For a build that is not the recorded one, or that cannot be checked.
std::optional<Problem> doubtAbout(const std::string &recording, const RecordedModule &module,
                                  const Build &build);

} // namespace heatlens
