#pragma once

#include "providers/code/flow_graph.h"

#include <span>

/// Blocks that share a line get the same count, which the control flow may show to be impossible.
namespace heatlens {

/// Of two ways that cannot both be hot, the one with a call is mostly the slow path.
void preferWaysWithoutCalls(const FlowGraph &graph, std::span<uint64_t> counts);

/// What its lines say of a block's count.
enum class Evidence {
  None,
  /// Other blocks have all its lines too, and the profile has the count of the hottest.
  Shared,
  Own
};

/// Lowers counts that are above what the blocks around them allow.
void capByFlow(const FlowGraph &graph, llvm::ArrayRef<Evidence> evidence,
               std::span<uint64_t> counts);

} // namespace heatlens
