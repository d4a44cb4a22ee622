#pragma once

#include "indexer/index/profile_index.h"
#include "indexer/source/unit_map.h"

namespace llvm {
class Module;
} // namespace llvm

namespace heatlens {

/// Adds the functions of freshly generated code that the profile has. For a probe-based profile it
/// inserts the probes first, which is also the first thing that the real build did.
void mapModule(llvm::Module &module, const ProfileIndex &index, UnitMap &unit);

} // namespace heatlens
