#include "preload/counting.h"

#include "preload/callers.h"
#include "preload/next_allocator.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace heatlens::preload {

constinit thread_local ThreadState threadState = {};

namespace {

constexpr auto relaxed = std::memory_order_relaxed;
constexpr size_t mostFrames = 128;

AllocationTable *table;
bool hasLookedForTable;

/// While it exists, allocations are not counted. The program's errno is kept.
struct Busy {
  Busy() { threadState.isBusy = true; }
  ~Busy() {
    threadState.isBusy = false;
    errno = error;
  }

  const int error = errno;
};

/// After heatlens has ended, the path may lead to another process's file.
void openTable() {
  if (!environ || std::exchange(hasLookedForTable, true))
    return;
  const char *path = std::getenv(AllocationTable::variable);
  struct stat status;
  if (!path || ::stat(path, &status) != 0 || status.st_size != sizeof(AllocationTable))
    return;
  const int file = ::open(path, O_RDWR | O_CLOEXEC);
  void *memory =
      ::mmap(nullptr, sizeof(AllocationTable), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  ::close(file);
  if (memory != MAP_FAILED &&
      static_cast<AllocationTable *>(memory)->magic == AllocationTable::expectedMagic)
    table = static_cast<AllocationTable *>(memory);
}

uint64_t randomBelow(uint64_t limit) {
  uint64_t &state = threadState.random;
  state = state * 6364136223846793005 + (uintptr_t(&state) | 1);
  return uint64_t(__uint128_t(state) * limit >> 64);
}

uint32_t addStack(uint64_t hash, std::span<const uint64_t> frames) {
  const uint32_t index = ++table->stackCount;
  const uint64_t first = table->frameCount.fetch_add(frames.size());
  if (index >= table->stacks.size() || first + frames.size() > table->frames.size())
    return 0;
  std::ranges::copy(frames, table->frames.begin() + first);
  AllocationTable::Stack &stack = table->stacks[index];
  stack.hash = hash;
  stack.firstFrame = first;
  stack.depth = frames.size();
  return index;
}

bool hasRoom(double part) {
  return table->stackCount.load(relaxed) < part * double(table->stacks.size()) &&
         double(table->frameCount.load(relaxed)) < part * double(table->frames.size());
}

/// Stacks are told apart by their hash alone. Returns 0 if it is new and `room` is used up.
uint32_t indexOf(std::span<const uint64_t> frames, double room) {
  uint64_t hash = 0;
  for (const uint64_t frame : frames)
    hash = std::rotl((hash ^ frame) * 0x9e37'79b9'7f4a'7c15, 29);
  for (uint64_t place = hash;; ++place) {
    std::atomic<uint32_t> &slot = table->slots[place % table->slots.size()];
    uint32_t index = slot.load(std::memory_order_acquire);
    if (index == 0) {
      const uint32_t added = hasRoom(room) ? addStack(hash, frames) : 0;
      if (added == 0 || slot.compare_exchange_strong(index, added))
        return added;
    }
    if (table->stacks[index].hash == hash)
      return index;
  }
}

uint32_t currentStack() {
  // Recursion makes ever new stacks. Short ones still find the line, and soon repeat.
  constexpr double roomForWholeStacks = 0.75;
  constexpr size_t fewFrames = 6;
  std::array<uint64_t, mostFrames> room;
  const std::span<uint64_t> frames = findCallers(*table, room);
  const uint32_t whole = indexOf(frames, roomForWholeStacks);
  return whole ? whole : indexOf(frames.first(std::min(fewFrames, frames.size())), 1);
}

void addTo(AllocationTable::Stack &stack, void *block, size_t size, uint64_t weight) {
  stack.count.fetch_add(weight, relaxed);
  stack.bytes.fetch_add(weight * size, relaxed);
  if (const uint64_t bit = std::bit_floor(size); !(stack.magnitudes.load(relaxed) & bit))
    stack.magnitudes.fetch_or(bit, relaxed);
  threadState.counted = {&stack, block, size, weight};
}

/// The gaps are random, so that they cannot keep step with a loop.
uint64_t takeWeight() {
  ThreadState &state = threadState;
  const uint64_t weight = state.skipped + 1;
  const uint64_t meanSkipped =
      table->allocations.fetch_add(weight, relaxed) / AllocationTable::exactAllocations;
  state.skipped = randomBelow(2 * meanSkipped + 1);
  state.allocationsLeft = int64_t(state.skipped);
  return weight;
}

/// The bytes that this block stands for, or 0 if it is not to be followed.
uint64_t takeBytes(size_t size) {
  ThreadState &state = threadState;
  const uint64_t step = live::bytesPerSample();
  if (size >= step) {
    state.bytesLeft += int64_t(size);
    return size;
  }
  uint64_t bytes = 0;
  for (; state.bytesLeft < 0; bytes += step)
    state.bytesLeft += int64_t(step / 2 + randomBelow(step));
  return bytes;
}

/// Containers grow by half or double, and allocators round a size up by at most a quarter.
bool isGrowthOf(size_t usable, size_t size) {
  constexpr size_t rounding = 16;
  return usable < size && 2 * usable + 1 >= size && usable <= size / 6 * 5 + rounding;
}

} // namespace

void countAllocation(void *block, size_t size) {
  ThreadState &state = threadState;
  if (state.isBusy)
    return;
  const Busy busy;
  openTable();
  if (!table) {
    state.allocationsLeft = hasLookedForTable ? INT64_MAX : 0;
    state.bytesLeft = state.allocationsLeft;
    return;
  }
  const uint64_t weight = size >= largeBlock ? 1 : state.allocationsLeft < 0 ? takeWeight() : 0;
  const uint64_t bytes = takeBytes(size);
  const uint32_t stack = currentStack();
  if (weight > 0)
    addTo(table->stacks[stack], block, size, weight);
  if (bytes > 0)
    live::add(block, stack, bytes, *table);
}

void judgeCounted(void *freed) {
  ThreadState::Counted &counted = threadState.counted;
  if (freed == counted.block && freed == threadState.latest)
    counted.stack->temporary.fetch_add(counted.weight, relaxed);
  if (freed == counted.block || (threadState.latest != counted.block && counted.size == 0))
    counted = {};
}

void judgeGrowth(size_t freedSize) {
  ThreadState::Counted &counted = threadState.counted;
  if (isGrowthOf(freedSize, std::exchange(counted.size, 0)))
    counted.stack->regrown.fetch_add(counted.weight, relaxed);
}

void removeLiveBlock(void *block) {
  if (threadState.isBusy)
    return;
  const Busy busy;
  live::remove(block);
}

void noteRegrowth() {
  ThreadState::Counted &counted = threadState.counted;
  if (counted.stack && counted.block == threadState.latest && std::exchange(counted.size, 0))
    counted.stack->regrown.fetch_add(counted.weight, relaxed);
}

void startCounting() {
  const Busy busy;
  findNextFunctions();
  openTable();
  if (!table)
    return;
  ++table->processes;
  table->bypassingProcesses += !isMallocInterposed();
  ::pthread_atfork(nullptr, nullptr, live::recoverFromFork);
}

} // namespace heatlens::preload
