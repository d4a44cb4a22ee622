// Two copies of a program may only run at once if they share nothing. A look at /proc now and then
// would miss a file that is open for a moment, so one run is watched at each of its system calls.
// Any call that is not known to be private counts as sharing.
#pragma once

#include "runner/run/run.h"

#include <set>

namespace heatlens {

/// What a run did beyond computing and printing.
struct Habits {
  /// Why two copies must not share one core: "it has several threads". Empty if they may.
  std::string obstacle;
  /// The paths that it opened for writing, or renamed files to.
  std::set<std::string> writtenFiles;
  /// False if it could not be watched to its end, so that there may be more.
  bool isComplete = true;
};

struct WatchedRun {
  Ending ending;
  Run::Captured captured;
  Habits habits;
};

/// The run is slower than alone, so its time means nothing.
WatchedRun runWatched(const std::string &program, std::vector<std::string> words, Run::Setup setup);

} // namespace heatlens
