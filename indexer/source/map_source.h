#pragma once

#include "indexer/index/profile_index.h"
#include "indexer/jobs/job.h"
#include "indexer/source/compile_commands.h"
#include "indexer/source/unit_map.h"

namespace heatlens {

/// Compiles one file, and maps those of its functions that the profile has.
struct MapSource {
  CompileCommand command;
  /// The path of the profile's index.
  std::string index;
  /// These two tell profiles apart in the cache, where that path cannot.
  std::string profileName;
  uint64_t identity = 0;

  using Result = UnitMap;
  static constexpr const char *name = "map-source";
  JobPlan plan() const;
  Result run(JobTrace &trace) const;
};

} // namespace heatlens
