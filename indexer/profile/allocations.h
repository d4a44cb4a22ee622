// What a program allocated. Recordings and indexes store this with tags, so fields go at the end of
// their structs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace heatlens {

/// Over all runs.
struct AllocationCounts {
  uint64_t count = 0;
  uint64_t bytes = 0;
  /// Freed before their thread allocated again.
  uint64_t temporary = 0;
  /// They took the place of a smaller block.
  uint64_t regrown = 0;
  /// Bytes, at the moment at which one process had the most.
  uint64_t heldAtPeak = 0;

  AllocationCounts &operator+=(const AllocationCounts &more) {
    count += more.count;
    bytes += more.bytes;
    temporary += more.temporary;
    regrown += more.regrown;
    heldAtPeak += more.heldAtPeak;
    return *this;
  }
};

/// As `record --allocations` puts it after the samples.
struct AllocationLog {
  struct Module {
    std::string path;
    std::string buildId;
  };
  struct Frame {
    uint32_t module = 0;
    /// Of a return address, in the module's file.
    uint64_t offset = 0;
  };
  struct Stack {
    /// The innermost comes first.
    std::vector<Frame> frames;
    AllocationCounts counts;
  };

  std::vector<Module> modules;
  std::vector<Stack> stacks;
  bool isSampled = false;
};

/// As an index has it, whichever event that shows.
struct Allocations {
  /// The values are stored.
  enum class Origin { None, Recorder, Heaptrack, Pprof };
  struct Site {
    /// An index in Waiting::stacks. Only its inner frames are kept.
    uint32_t stack = 0;
    AllocationCounts counts;
  };

  Origin origin = Origin::None;
  bool isSampled = false;
  std::vector<Site> sites;

  bool isKnown() const { return origin != Origin::None; }
  AllocationCounts total() const {
    AllocationCounts sum;
    for (const Site &site : sites)
      sum += site.counts;
    return sum;
  }
};

} // namespace heatlens
