#pragma once

#include "indexer/index/profile_index.h"
#include "indexer/support/progress.h"

namespace heatlens {

/// How alike two sample profiles are, by the measures of `llvm-profdata overlap`. Both are from 0
/// to 1.
struct Overlap {
  /// The counts that they have in common, over those that either has.
  double samples = 0;
  /// The same for their shares, so a longer run makes no difference.
  double similarity = 0;
};

Overlap overlapOf(const ProfileIndex &base, const ProfileIndex &current, const Progress &progress);

} // namespace heatlens
