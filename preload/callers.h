#pragma once

#include "preload/allocation_table.h"

#include <span>

namespace heatlens::preload {

/// Fills `frames` with this thread's callers outside this library, the innermost first, and returns
/// the part that it used. It takes no lock and allocates nothing.
std::span<uint64_t> findCallers(AllocationTable &table, std::span<uint64_t> frames);

/// Another library may get the addresses of one that is closed.
void forgetCode();

} // namespace heatlens::preload
