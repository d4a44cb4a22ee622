#pragma once

#include "indexer/profile/profile_index.h"
#include "indexer/source/compile_commands.h"
#include "indexer/source/unit_map.h"

namespace heatlens {

/// Compiles one file, and maps those of its functions that the profile has. Only for a worker: it
/// changes the current directory, and Clang may crash.
UnitMap mapSource(const CompileCommand &command, const ProfileIndex &index);

} // namespace heatlens
