// Finds the cache lines that threads take from each other.
//
// A line counts if one thread writes it while another uses it, and samples show each of them there
// several times. Threads that merely pass through the same array are seldom seen on one line twice.
#pragma once

#include "indexer/data/data_model.h"

#include <set>

namespace heatlens {

struct Sharing {
  /// One instruction, and the threads that ran it on those lines.
  struct Party {
    /// An index in the accesses.
    size_t access = 0;
    std::set<uint32_t> threads;
  };

  /// The threads use different bytes, so that moving those apart would end it.
  bool isFalse = false;
  uint64_t cost = 0;
  /// The costliest comes first.
  std::vector<Party> parties;
};

/// Lines that the same instructions share are one entry. The costliest comes first.
std::vector<Sharing> sharingAmong(llvm::ArrayRef<DataAccess> accesses);

} // namespace heatlens
