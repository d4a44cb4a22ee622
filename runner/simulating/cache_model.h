// The first two data caches of one core, its TLB and its prefetcher.
//
// Traces see a small part of a run, far too little to fill the last cache, which other programs
// share anyway. So that one is only guessed at, by the pages that were used lately.
#pragma once

#include "runner/simulating/machine_costs.h"

#include <vector>

namespace heatlens {

class CacheModel {
public:
  static constexpr uint64_t lineBytes = 64;

  enum class Level : uint8_t { First, Second, LikelyLast, LikelyMemory };
  struct Access {
    Level level = Level::First;
    /// A prefetcher had asked for the line already.
    bool isForeseen = false;
    bool missesTlb = false;
  };
  /// What the prefetcher knows of one instruction.
  struct Stride {
    uint64_t last = 0;
    int64_t step = 0;
  };

  explicit CacheModel(const MachineCosts &costs);

  Access access(uint64_t address, Stride &stride);

private:
  /// Replaces what was used least recently.
  class Sets {
  public:
    Sets(uint64_t entries, uint32_t ways) : ways_(ways), sets_(entries / ways), keys_(entries) {}
    /// Returns whether it was there. Afterwards it is.
    bool touch(uint64_t key, uint64_t index);
    bool has(uint64_t key, uint64_t index) const;

  private:
    size_t startOf(uint64_t index) const { return uint32_t(index) % sets_ * size_t(ways_); }

    uint32_t ways_;
    uint32_t sets_;
    std::vector<uint64_t> keys_;
  };

  bool continuesStream(uint64_t line) const;

  Sets first_;
  Sets second_;
  Sets tlb_;
  Sets pagesInLast_;
  bool wasStreamRecent_ = false;
};

} // namespace heatlens
