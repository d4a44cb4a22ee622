#pragma once

#include "indexer/binary/build_jobs.h"
#include "indexer/data/data_model.h"
#include "indexer/profile/recording.h"

namespace heatlens {

/// What some functions of a binary load and store. It finds nothing outside x86-64.
struct NameData {
  struct Function {
    /// It is found by its name and its size if this is 0.
    uint64_t address = 0;
    std::string name;
    uint64_t size = 0;
    std::vector<InstructionWeight> samples;
    std::vector<RegisterSample> registers;
  };

  Build build;
  std::vector<Function> functions;
  /// As in Metric.
  bool hasSkid = true;
  /// Leaves out the accesses of blocks without samples.
  bool isOnlyWhatRan = false;

  using Result = NamedData;
  static constexpr const char *name = "name-data";
  JobPlan plan() const { return planFor(build); }
  Result run(JobTrace &) const;
};

} // namespace heatlens
