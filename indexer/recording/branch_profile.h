#pragma once

#include "indexer/profile/index_builder.h"
#include "indexer/recording/build_finder.h"

namespace heatlens {

/// Turns the branch records of one program into execution counts. Returns false if that program
/// is not here, or has no symbols.
bool indexBranches(const std::string &recording, BuildFinder &builds, StackSet &set,
                   IndexBuilder &builder);

} // namespace heatlens
