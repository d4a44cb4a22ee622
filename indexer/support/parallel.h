#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstddef>

namespace heatlens {

unsigned threadCount();

/// Calls `work` for each item below `count`, on up to threadCount() threads that are numbered from
/// 0. Items start in order. If some throw, the lowest one's exception is rethrown.
void forEachInParallel(size_t count, llvm::function_ref<void(size_t item, unsigned thread)> work);

} // namespace heatlens
