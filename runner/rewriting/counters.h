// Where the counters of one binary lie in a thread's memory for them, and what they add up to.
//
// Only the ways into an instruction other than from the one before it are counted. How often each
// instruction ran follows from those, in the order of the code. The way back from a call is counted
// too, so exceptions, longjmp and exit leave no count too high.
#pragma once

#include "runner/rewriting/movable_code.h"

namespace heatlens {

class CounterLayout {
public:
  /// An indirect call has this many pairs of a target and its count. A target whose pair is taken
  /// by another counts as called from elsewhere.
  static constexpr uint32_t calleeSlots = 16;

  /// All positions are bytes, from `start` on.
  CounterLayout(const MovableCode &code, uint64_t start);

  /// How often it was reached by a way that has no counter of its own.
  uint64_t arrivalsAt(uint32_t index) const { return start_ + bytesForInstruction * index; }
  /// How often a direct call, jump or branch went to its target.
  uint64_t takenAt(uint32_t index) const { return arrivalsAt(index) + sizeof(uint64_t); }
  /// For an indirect jump, a counter for each instruction of its function. For an indirect call,
  /// its pairs. A target there is its distance from the code's start, plus 1.
  uint64_t tableOf(uint32_t index) const { return tables_.at(index); }
  uint64_t end() const { return end_; }

  /// The instruction that a position is about, and whether it lies in that one's table.
  std::pair<uint32_t, bool> ownerOf(uint64_t position) const;
  bool contains(uint64_t position) const { return start_ <= position && position < end_; }

  static constexpr uint64_t bytesForInstruction = 2 * sizeof(uint64_t);

private:
  uint64_t start_;
  uint64_t end_;
  std::map<uint32_t, uint64_t> tables_;
  std::map<uint64_t, uint32_t> owners_;
};

/// The words of one thread's memory that are not 0, by their positions.
using CounterValues = llvm::DenseMap<uint64_t, uint64_t>;

CountedModule countsOf(MovableCode &code, const CounterLayout &layout,
                       llvm::ArrayRef<CounterValues> threads);

} // namespace heatlens
