#pragma once

#include "indexer/binary/debug_files.h"
#include "indexer/binary/machine_code.h"
#include "indexer/jobs/job.h"
#include "indexer/source/route.h"

/// The jobs that read a binary. Those of one build share a worker, which opens it once.
namespace heatlens {

class DebugInfo;

/// For any job on `build`.
JobPlan planFor(const Build &build, bool isCached = true);
/// Only for a worker whose job has such a plan.
DebugInfo &openedBuild(const Build &build);

/// For each unit, the files that its line table lists.
struct ListFiles {
  Build build;

  using Result = std::vector<std::vector<SourceFile>>;
  static constexpr const char *name = "list-files";
  JobPlan plan() const { return planFor(build); }
  Result run(JobTrace &) const;
};

/// For each unit, the GUIDs of the functions that it defines, with and without suffixes.
struct ListDefinitions {
  Build build;

  using Result = std::vector<std::vector<uint64_t>>;
  static constexpr const char *name = "list-definitions";
  JobPlan plan() const { return planFor(build); }
  Result run(JobTrace &trace) const;
};

/// With spots for probes, or for line offsets.
struct MapUnit {
  Build build;
  UnitId unit = {};
  bool hasProbes = false;

  using Result = UnitMap;
  static constexpr const char *name = "map-unit";
  JobPlan plan() const { return planFor(build); }
  Result run(JobTrace &trace) const;
};

/// Ordered by address.
struct ListSymbols {
  Build build;

  using Result = std::vector<FunctionSymbol>;
  static constexpr const char *name = "list-symbols";
  JobPlan plan() const { return planFor(build); }
  Result run(JobTrace &) const;
};

/// The functions of one unit, or with `none` the one at `address`, without lines.
struct ListCode {
  Build build;
  uint32_t unit = none;
  uint64_t address = 0;

  using Result = UnitCode;
  static constexpr const char *name = "list-code";
  JobPlan plan() const { return planFor(build, unit != none); }
  Result run(JobTrace &) const;
};

} // namespace heatlens
