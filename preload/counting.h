// What the wrappers of the allocator do. Most calls only count down, in their thread's own state.
// When a countdown ends, that allocation gets its stack and stands for those since the last.
#pragma once

#include "preload/live_blocks.h"

namespace heatlens::preload {

struct ThreadState {
  /// The latest block, until it is freed.
  void *latest;
  int64_t allocationsLeft;
  int64_t bytesLeft;
  /// What the next counted allocation stands for, less itself.
  uint64_t skipped;

  /// The last allocation that was counted, while its fate is open. Its stack is null otherwise.
  struct Counted {
    AllocationTable::Stack *stack;
    void *block;
    /// 0 once it is known whether it took the place of a smaller block.
    size_t size;
    uint64_t weight;
  } counted;
  uint64_t random;
  /// What this library allocates itself is not the program's.
  bool isBusy;
};
extern constinit thread_local ThreadState threadState;

/// Blocks this large are all counted, since a few of them may have most of the bytes.
constexpr size_t largeBlock = 4096;

void countAllocation(void *block, size_t size);
/// An allocation is temporary if it is freed before its thread makes another.
void judgeCounted(void *freed);
/// A container that regrows frees its old block first thing after it has got the new one.
void judgeGrowth(size_t freedSize);
void removeLiveBlock(void *block);
/// Says that the latest allocation replaced a smaller block.
void noteRegrowth();
/// Opens the table before the program starts threads.
void startCounting();

inline void noteAllocation(void *block, size_t size) {
  ThreadState &state = threadState;
  state.latest = block;
  state.allocationsLeft -= size < largeBlock;
  state.bytesLeft -= int64_t(size);
  if (state.allocationsLeft < 0 || state.bytesLeft < 0 || size >= largeBlock)
    countAllocation(block, size);
}

/// It may be called twice for one block, as by `delete` and then by `free`.
inline void noteFree(void *block) {
  if (threadState.counted.stack && block)
    judgeCounted(block);
  if (live::mayHave(block))
    removeLiveBlock(block);
}

/// The same for a block whose size can be had.
inline void noteFree(void *block, auto sizeOf) {
  noteFree(block);
  if (threadState.counted.size && block)
    judgeGrowth(sizeOf());
}

} // namespace heatlens::preload
