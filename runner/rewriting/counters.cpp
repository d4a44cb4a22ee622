#include "runner/rewriting/counters.h"

namespace heatlens {
namespace {

using Flow = Instruction::Flow;

constexpr uint64_t word = sizeof(uint64_t);

/// All that the counters say directly.
struct Ways {
  Ways(const MovableCode &code, const CounterLayout &layout)
      : arrivals(code.instructions.size()), fromElsewhere(arrivals.size()), taken(arrivals.size()),
        code_(code), layout_(layout) {}

  void add(uint64_t position, uint64_t count, const CounterValues &thread) {
    const auto [index, isInTable] = layout_.ownerOf(position);
    const MovedInstruction &instruction = code_.instructions[index];
    if (!isInTable && position == layout_.arrivalsAt(index)) {
      arrivals[index] += count;
      fromElsewhere[index] += int64_t(count);
    } else if (!isInTable) {
      taken[index] += count;
      addJump(instruction, instruction.target, count);
    } else if (const uint64_t slot = (position - layout_.tableOf(index)) / word;
               instruction.flow == Flow::IndirectJump) {
      const uint32_t first = code_.functions[instruction.function].first;
      addJump(instruction, code_.instructions[first + slot].address, count);
    } else if (slot % 2 == 1) {
      addCall(instruction, code_.start() + thread.lookup(position - word) - 1, count);
    }
  }

  std::vector<uint64_t> arrivals;
  std::vector<int64_t> fromElsewhere;
  std::vector<uint64_t> taken;
  std::map<std::pair<uint64_t, uint64_t>, uint64_t> jumps;

private:
  void addJump(const MovedInstruction &from, uint64_t to, uint64_t count) {
    const uint32_t target = code_.indexOf(to);
    jumps[{from.address, target == none ? 0 : to}] += count;
    if (target != none)
      arrivals[target] += count;
  }

  /// It went through the callee's old address, where its arrival was counted.
  void addCall(const MovedInstruction &from, uint64_t to, uint64_t count) {
    const uint32_t target = code_.indexOf(to);
    jumps[{from.address, target == none ? 0 : to}] += count;
    if (target != none)
      fromElsewhere[target] -= int64_t(count);
  }

  const MovableCode &code_;
  const CounterLayout &layout_;
};

} // namespace

CounterLayout::CounterLayout(const MovableCode &code, uint64_t start)
    : start_(start), end_(arrivalsAt(code.instructions.size())) {
  for (const auto &[index, instruction] : llvm::enumerate(code.instructions)) {
    const bool isJump = instruction.flow == Flow::IndirectJump;
    if (!isJump && (instruction.flow != Flow::Call || instruction.target))
      continue;
    tables_[index] = end_;
    owners_[end_] = index;
    const MovableCode::Function &function = code.functions[instruction.function];
    end_ += word * (isJump ? function.end - function.first : 2 * calleeSlots);
  }
}

std::pair<uint32_t, bool> CounterLayout::ownerOf(uint64_t position) const {
  const auto after = owners_.upper_bound(position);
  if (after == owners_.begin())
    return {(position - start_) / bytesForInstruction, false};
  return {std::prev(after)->second, true};
}

CountedModule countsOf(MovableCode &code, const CounterLayout &layout,
                       llvm::ArrayRef<CounterValues> threads) {
  Ways ways(code, layout);
  for (const CounterValues &thread : threads)
    for (const auto [position, count] : thread)
      if (layout.contains(position))
        ways.add(position, count, thread);

  for (const MovableCode::Function &function : code.functions) {
    std::vector<uint64_t> counts;
    uint64_t running = 0;
    for (uint32_t index = function.first; index < function.end; ++index) {
      running += ways.arrivals[index];
      counts.push_back(running);
      // A thread that the program's end cut off may have left one too few.
      running =
          code.instructions[index].goesOn() ? running - std::min(running, ways.taken[index]) : 0;
    }
    if (llvm::none_of(counts, std::identity()))
      continue;
    code.binary.addFunction(*function.symbol, code.binary.decode(*function.symbol), counts);
    if (const int64_t calls = ways.fromElsewhere[function.first]; calls > 0)
      ways.jumps[{0, function.symbol->address}] = calls;
  }
  for (const auto &[ends, count] : ways.jumps)
    code.binary.addJump({ends.first, ends.second, count});
  return code.binary.finish();
}

} // namespace heatlens
