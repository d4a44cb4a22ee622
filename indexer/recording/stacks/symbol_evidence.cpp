#include "indexer/recording/stacks/symbol_evidence.h"

#include "indexer/profile/record.h"

#include <random>

namespace heatlens {

void addRegisterSample(uint32_t address, std::vector<uint64_t> values, StackSet &set) {
  constexpr size_t mostKept = 48;
  StackSet::RegisterSamples &samples = set.registers[address];
  if (++samples.seen <= mostKept)
    samples.kept.push_back(std::move(values));
  else if (const uint64_t slot = std::mt19937_64(samples.seen)() % samples.seen; slot < mostKept)
    samples.kept[slot] = std::move(values);
}

std::vector<SymbolEvidence> evidenceOf(const StackSet &set) {
  struct Sums {
    std::map<uint64_t, uint64_t> under;
    std::vector<RegisterSample> registers;
    const void *lastStack = nullptr;
  };
  std::map<std::tuple<std::string, uint32_t, uint64_t>, Sums> symbols;
  std::vector<Sums *> sumsOf;
  for (const StackAddress &address : set.addresses)
    sumsOf.push_back(
        address.symbolOffset < address.symbolSize && address.frames.front().file != none
            ? &symbols[{address.frames.back().function, address.module, address.symbolSize}]
            : nullptr);

  for (const auto &[stack, weight] : set.stacks)
    for (const auto [depth, address] : llvm::enumerate(stack))
      if (Sums *sums = sumsOf[address];
          sums && std::exchange(sums->lastStack, &stack) != &stack && depth > 0)
        addCount(sums->under[set.addresses[address].symbolOffset], weight);
  for (const auto &[address, samples] : set.registers)
    for (const std::vector<uint64_t> &values : samples.kept)
      if (Sums *sums = sumsOf[address])
        sums->registers.push_back({set.addresses[address].symbolOffset, values});

  std::vector<SymbolEvidence> evidence;
  for (auto &[key, sums] : symbols) {
    const auto &[name, module, size] = key;
    evidence.push_back({name, module, size, {}, std::move(sums.registers)});
    for (const auto &[offset, weight] : sums.under)
      evidence.back().under.push_back({offset, weight});
  }
  return evidence;
}

} // namespace heatlens
