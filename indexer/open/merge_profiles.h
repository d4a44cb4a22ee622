#pragma once

#include "indexer/index/profile_index.h"
#include "indexer/support/progress.h"

namespace heatlens {

struct WeightedProfile {
  std::string path;
  uint64_t weight = 1;
  /// A function whose records are left out, or "".
  std::string without;
};

struct MergedProfile {
  IndexPointer index;
  /// The functions of which some records were left out, since their probes are of other source.
  std::set<std::string> mismatches;
};

/// Adds up sample profiles of one kind, as llvm-profdata does. Each streams by once, and only the
/// sums are held. Of two checksums for a context, the first stays.
MergedProfile mergeProfiles(llvm::ArrayRef<WeightedProfile> profiles, const Progress &progress);

} // namespace heatlens
