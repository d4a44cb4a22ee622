#pragma once

#include "runner/counting/engines.h"

// Time from one run over counts from another only means something if both did the same work.

namespace heatlens {

/// The share of the samples in the user's binaries that lie in code without counts.
struct Uncounted {
  /// In functions that have none at all.
  double functions = 0;
  /// In those that have some.
  double blocks = 0;
  /// The first again. The two above are made smaller where there are few samples, and this is not.
  double functionsAsSampled = 0;
  /// The function with the most of either.
  std::string example;

  Uncounted(const ProfileIndex &timed, const ExactCounts &counts);
};

/// What is known of the two runs. Times are CPU time in nanoseconds.
struct WorkEvidence {
  double timedRun = 0;
  double countedRun = 0;
  Engine engine = Engine::None;
  double instructions = 0;
  double jumps = 0;
  /// As in CountedRun.
  double recount = 0;
  /// Of the run that was traced, or 0.
  double tracedRun = 0;
  /// Tracing changes how threads contend, and so their time.
  bool hasThreads = false;
  /// The share of the timed run that is in code which the engine saw, and which never ran for it.
  double neverRan = 0;
  /// The function with the most of that.
  std::string example;

  static WorkEvidence of(const ProfileIndex &timed, const CountedRun &counted, double tracedRun);
};

/// Whether the counted run took no longer than the timed one, although counting should slow it.
bool mayGoByTheClock(const WorkEvidence &evidence);
/// Whether the times leave a doubt that counting again, at another speed, would settle.
bool needsRecount(const WorkEvidence &evidence);
/// What shows that the two runs differed. Empty if nothing does.
std::optional<Problem> signOfOtherWork(const WorkEvidence &evidence);
/// Whether two counts agree and only the times differ, which a busy machine can cause too.
bool needsRetiming(const WorkEvidence &evidence);
/// Whether a later run took as long as the timed one. That shows that the first was not special.
bool repeatsTimedRun(const WorkEvidence &evidence, double laterRun);

double instructionsIn(const ExactCounts &counts);

} // namespace heatlens
