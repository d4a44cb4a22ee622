#pragma once

#include "indexer/recording/perf/processes.h"
#include "runner/sampling/happenings.h"
#include "runner/sampling/mapped_files.h"

namespace heatlens {

/// Keeps up with the mappings of one process by reading /proc, where no record tells of them.
class StoppedMappings {
public:
  /// For a stopped thread that is at `address`. Returns the mappings that are new.
  std::vector<Mapped> update(const Origin &origin, uint64_t address, MappedFiles &files);

  /// A mapping's module is its index in MappedFiles.
  perf::AddressSpace space;

private:
  std::vector<MappingSeen> known_;
  std::chrono::steady_clock::time_point nextReading_;
};

} // namespace heatlens
