#pragma once

#include "indexer/index/profile_index.h"
#include "indexer/support/progress.h"

namespace heatlens {

struct FlameNode {
  FunctionId function = none; ///< None for the root.
  uint64_t samples = 0;       ///< With the children's.
  bool isInlined = false;
  std::vector<FlameNode> children;
};

/// The profile's contexts and inline stacks as one tree, with the call sites of a callee merged.
/// Frames that are too narrow or too deep to draw are left out, so its size is bounded.
FlameNode flameGraph(const ProfileIndex &index, const Progress &progress);

} // namespace heatlens
