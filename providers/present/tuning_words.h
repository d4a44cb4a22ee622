#pragma once

#include "providers/evictions/replay.h"
#include "providers/present/json.h"
#include "providers/present/text_page.h"
#include "providers/tuning/policy_search.h"
#include "providers/tuning/source_edits.h"

namespace heatlens {

/// "Mark `grow` as preserve_most: `scan` then executes 12% fewer instructions".
std::string describe(const SourceEdit &edit);

/// A source edit that helps, if there is one, and then all that a replay tried.
std::vector<Advice> adviceOn(const FileEvictions &file, const FunctionEvictions &function,
                             const Progress &progress);

/// What the chosen policy does to one function.
struct TuningOutcome {
  TuningOutcome(const TunedFunction &tuned, size_t rank, const Progress &progress);

  void addTo(TextPage &page) const;
  Json json() const;

  const TunedFunction &function;
  Work after;
  std::vector<ValueChange> changes;
};

} // namespace heatlens
