// Which stacks hold the heap at its peak. Following every block would cost a cache miss at each
// `free`, so about one is followed for each so many bytes, and stands for that many.
#pragma once

#include "preload/allocation_table.h"

namespace heatlens::preload::live {

/// For each place, how many followed blocks hash to it. Neighbours in the heap are neighbours here.
inline constinit std::array<std::atomic<uint8_t>, 1 << 18> filter = {};

inline size_t placeOf(const void *block) {
  return (uintptr_t(block) >> 4 ^ uintptr_t(block) >> 22) % filter.size();
}
inline bool mayHave(const void *block) {
  return filter[placeOf(block)].load(std::memory_order_relaxed) != 0;
}

/// How many bytes a followed block is to stand for. It grows with the heap.
uint64_t bytesPerSample();

void add(const void *block, uint32_t stack, uint64_t bytes, AllocationTable &table);
void remove(const void *block);
/// In the child. The thread that was changing the blocks may be gone.
void recoverFromFork();

} // namespace heatlens::preload::live
