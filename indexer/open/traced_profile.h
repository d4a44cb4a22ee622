#pragma once

#include "indexer/index/profile_index.h"
#include "indexer/recording/stacks/stacks.h"
#include "indexer/support/progress.h"

namespace heatlens {

/// A sample profile for the compiler, from the branch stacks of a run.
struct TracedProfile {
  enum class Compiler { Clang, Rust, Other };

  IndexPointer index;
  /// The busiest comes first, and the compiler is its.
  std::vector<std::string> binaries;
  /// Where the first is now: at its path, or in the store if it has been rebuilt.
  std::string program;
  Compiler compiler = Compiler::Clang;
  /// Its major version, if it is GCC 12 or later. Otherwise 0.
  unsigned gccVersion = 0;
  std::vector<Problem> problems;
};

/// As in TracedProfile.
unsigned gccVersionOf(const std::string &program);

/// The traces are of no use, so there is no point in trying again.
class NothingToCount : public ProblemError {
public:
  using ProblemError::ProblemError;
};

/// Counts each of the user's binaries. Throws NothingToCount, with the fix, if none has counts.
/// `name` is for messages.
TracedProfile profileOfBranches(const std::string &name, const StackSet &set,
                                const Progress &progress);

/// From a recording's exact counts. The index is null if none of its binaries is here.
TracedProfile profileOfCounts(const ProfileIndex &index, const Progress &progress);

} // namespace heatlens
