#include "preload/live_blocks.h"

#include <algorithm>
#include <ctime>

#include <sys/syscall.h>
#include <unistd.h>

namespace heatlens::preload::live {

namespace {

struct Block {
  const void *address;
  /// 0 while it is unused.
  uint64_t bytes;
  uint32_t stack;
  uint32_t next;
};

/// Indexes start at 1.
std::array<Block, 1 << 18> blocks;
std::array<uint32_t, 1 << 16> chains;
uint32_t firstUnused;
uint32_t usedBlocks;
std::atomic<uint64_t> heldBytes;
std::atomic<bool> isLocked;

/// It is no mutex, since a wait for one would be shown as the program's.
struct Lock {
  Lock() {
    constexpr unsigned mostSpins = 2000;
    const timespec moment = {.tv_nsec = 1000};
    for (unsigned spins = 0; isLocked.exchange(true, std::memory_order_acquire); ++spins)
      if (spins > mostSpins)
        ::syscall(SYS_nanosleep, &moment, nullptr);
  }
  ~Lock() { isLocked.store(false, std::memory_order_release); }
};

uint32_t &chainOf(const void *block) { return chains[placeOf(block) % chains.size()]; }

/// A full place stays full, since it no longer knows how many it has.
void countInFilter(const void *block, int change) {
  std::atomic<uint8_t> &place = filter[placeOf(block)];
  if (place != UINT8_MAX)
    place.store(place + change, std::memory_order_relaxed);
}

void notePeak(AllocationTable &table) {
  // Noting it takes a pass over the blocks, so it may be short by this part.
  constexpr uint64_t leastGrowth = 64;
  if (heldBytes <= table.peakBytes + table.peakBytes / leastGrowth ||
      table.isNotingPeak.exchange(true))
    return;
  const uint64_t number = ++table.peakNumber;
  for (uint32_t index = 1; index <= usedBlocks; ++index) {
    AllocationTable::Stack &stack = table.stacks[blocks[index].stack];
    stack.held = (stack.peakNumber == number ? stack.held : 0) + blocks[index].bytes;
    stack.peakNumber = number;
  }
  table.peakBytes = heldBytes.load();
  table.isNotingPeak = false;
}

} // namespace

uint64_t bytesPerSample() {
  // With 16,384 blocks, a line with a tenth of the heap has a standard error of 2.5%.
  constexpr uint64_t aimedBlocks = 1 << 14;
  constexpr uint64_t least = 8192;
  return std::max(least, heldBytes.load(std::memory_order_relaxed) / aimedBlocks);
}

void add(const void *block, uint32_t stack, uint64_t bytes, AllocationTable &table) {
  const Lock lock;
  if (firstUnused == 0 && usedBlocks + 1 == blocks.size())
    return;
  const uint32_t index = firstUnused ? firstUnused : ++usedBlocks;
  firstUnused = blocks[index].next;
  blocks[index] = {block, bytes, stack, chainOf(block)};
  chainOf(block) = index;
  countInFilter(block, 1);
  heldBytes += bytes;
  notePeak(table);
}

void remove(const void *block) {
  const Lock lock;
  uint32_t *link = &chainOf(block);
  while (*link != 0 && blocks[*link].address != block)
    link = &blocks[*link].next;
  const uint32_t index = *link;
  if (index == 0)
    return;
  *link = blocks[index].next;
  heldBytes -= blocks[index].bytes;
  blocks[index] = {.next = firstUnused};
  firstUnused = index;
  countInFilter(block, -1);
}

void recoverFromFork() {
  if (!isLocked)
    return;
  std::fill_n(blocks.begin(), std::min<size_t>(blocks.size(), usedBlocks + 2), Block());
  chains = {};
  firstUnused = 0;
  usedBlocks = 0;
  heldBytes = 0;
  isLocked = false;
}

} // namespace heatlens::preload::live
