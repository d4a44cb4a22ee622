#pragma once

#include "indexer/recording/waits/wait_places.h"

namespace heatlens {

/// Takes a module and an offset, as SeenWait::lock has them. Empty if no variable is there.
using LockNamer = llvm::function_ref<std::string(uint32_t module, uint64_t offset)>;

/// Fills the set's Recording::waiting, and its `keptStacks` for the stacks of that.
void summarizeWaits(const WaitLog &log, WaitPlaces &places, LockNamer nameLock, StackSet &set);

} // namespace heatlens
