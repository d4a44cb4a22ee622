#pragma once

#include "indexer/binary/build_jobs.h"
#include "indexer/recording/stacks/stacks.h"

namespace heatlens {

struct Symbolized {
  std::vector<SourceFile> files;
  std::vector<StackAddress> addresses;
  /// Why lines may be missing.
  std::string error;
  std::vector<std::string> missingFiles;
};

/// Gives the addresses their frames, whose files are those of the result.
struct Symbolize {
  Build build;
  std::vector<StackAddress> addresses;
  /// Sampled addresses get their `previousFrames` too.
  bool areOfTimer = false;

  using Result = Symbolized;
  static constexpr const char *name = "symbolize";
  JobPlan plan() const { return planFor(build, /*isCached=*/false); }
  Result run(JobTrace &);
};

/// Leaves a worker that has read the units of some addresses, while the others are not known yet.
struct ReadAhead {
  Build build;
  std::vector<StackAddress> likely;

  using Result = bool;
  static constexpr const char *name = "read-ahead";
  JobPlan plan() const { return planFor(build, /*isCached=*/false); }
  Result run(JobTrace &) const;
};

} // namespace heatlens
