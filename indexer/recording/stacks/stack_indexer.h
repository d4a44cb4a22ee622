#pragma once

#include "indexer/index/index_builder.h"
#include "indexer/recording/stacks/stacks.h"

namespace heatlens {

/// Adds resolved stacks to an index as a context-sensitive profile: each inlined call and each real
/// one is a frame.
void indexStacks(StackSet &set, IndexBuilder &builder);

} // namespace heatlens
