#pragma once

#include "providers/tuning/policy_search.h"
#include "queries/evictions.h"
#include "queries/inquiry.h"
#include "runner/racing/layout_race.h"

/// Is there a better register allocation?
namespace heatlens {

struct TuningQuestion {
  FunctionChoice functions;
  SearchOptions search;
  /// With these, the best policies are timed.
  BuildCommands commands;
  bool wantsObject = false;
};

/// What the chosen policy does to one function.
struct TuningOutcome {
  TunedFunction function;
  Work after;
  std::vector<ValueChange> changes;
};

struct TuningAnswer {
  std::vector<TuningOutcome> outcomes;
  std::vector<FunctionPolicy> policies;
  std::optional<LayoutVerdict> timing;
  std::string object;
};

/// The one with this name, or if that is empty those that are worth it.
FunctionChoice functionsToTune(const FileEvictions &file, const std::string &name);

TuningAnswer askTuning(const FileEvictions &file, const TuningQuestion &question,
                       const Notify &notify, const Progress &progress);

} // namespace heatlens
