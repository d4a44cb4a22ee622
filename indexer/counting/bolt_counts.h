#pragma once

#include "indexer/profile/exact_counts.h"

namespace heatlens {

/// Reads what a copy of `program` wrote that `llvm-bolt -instrument` made. The functions that BOLT
/// could not instrument are left out.
CountedModule readBoltCounts(const std::string &path, const std::string &program);

} // namespace heatlens
