#pragma once

#include "providers/comparing/changed_lines.h"
#include "providers/contexts/flame_graph.h"
#include "providers/hotness/costliest.h"

namespace heatlens {

/// All that a report shows.
struct Overview {
  Snapshot snapshot;
  /// When the profile was written, in seconds since 1970.
  uint64_t time = 0;
  /// These and the files' heat are on the lines of the profiled text.
  std::vector<HotLine> lines;
  /// Each with its cost, or in a sample profile with its own samples.
  std::vector<std::pair<FunctionId, uint64_t>> functions;
  /// Those of the lines and the functions, by path.
  std::map<std::string, FileHeat> files;
  FlameNode flames;
  /// Null if there is no base.
  const Comparison *comparison = nullptr;
  std::vector<LineChange> changedLines;
  std::vector<Problem> problems;
};

Overview overviewOf(const Snapshot &snapshot, const Comparison *comparison, size_t limit,
                    const Progress &progress);

} // namespace heatlens
