// The memory that heatlens shares with all processes of a run. They only ever add to it, without
// locks, so it holds their counts however they end. It starts as zeros.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace heatlens {

struct AllocationTable {
  /// Has the path to open.
  static constexpr const char *variable = "HEATLENS_ALLOCATION_TABLE";
  static constexpr uint64_t expectedMagic = 0x3143'4f4c'4c41'4c48;
  /// So many allocations are all counted. Of the next as many it is one in two, then one in three.
  /// A line with 1% of them then has a standard error of at most 0.6%, however many there are.
  static constexpr uint64_t exactAllocations = 1'400'000;
  /// A frame is a module's index above these bits, and a return address as an offset in its file.
  static constexpr unsigned offsetBits = 48;

  struct Module {
    /// Set last. It is never 0.
    std::atomic<uint64_t> key;
    std::array<char, 4096> path;
    std::array<uint8_t, 32> buildId;
    uint32_t buildIdBytes;
  };

  struct Stack {
    uint64_t hash;
    uint32_t firstFrame;
    uint32_t depth;
    std::atomic<uint64_t> count;
    std::atomic<uint64_t> bytes;
    std::atomic<uint64_t> temporary;
    std::atomic<uint64_t> regrown;
    /// A bit for each power of two that it asked for.
    std::atomic<uint64_t> magnitudes;
    /// What it held at the peak with this number.
    uint64_t held;
    uint64_t peakNumber;
  };

  uint64_t magic;
  std::atomic<uint32_t> processes;
  /// Those whose program has a `malloc` of its own, which comes before any library's.
  std::atomic<uint32_t> bypassingProcesses;
  std::atomic<uint32_t> moduleCount;
  std::atomic<uint32_t> stackCount;
  std::atomic<uint64_t> frameCount;
  std::atomic<bool> isNotingPeak;
  std::atomic<uint64_t> peakBytes;
  uint64_t peakNumber;
  alignas(64) std::atomic<uint64_t> allocations;

  alignas(64) std::array<Module, 1024> modules;
  /// A hash table of indexes in `stacks`.
  std::array<std::atomic<uint32_t>, 1 << 19> slots;
  /// The first has no frames, and stands for those that had no room.
  std::array<Stack, 1 << 18> stacks;
  std::array<uint64_t, 1 << 23> frames;
};

} // namespace heatlens
