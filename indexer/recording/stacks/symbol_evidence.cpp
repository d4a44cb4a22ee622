#include "indexer/recording/stacks/symbol_evidence.h"

#include "indexer/profile/record.h"

namespace heatlens {
namespace {

using Weights = std::map<uint64_t, uint64_t>;

std::vector<InstructionWeight> listOf(const Weights &weights) {
  std::vector<InstructionWeight> list;
  for (const auto &[offset, weight] : weights)
    list.push_back({offset, weight});
  return list;
}

} // namespace

bool handlesPageFaults(llvm::StringRef kernelFunction) {
  return kernelFunction.ends_with("page_fault") || kernelFunction == "do_mem_abort";
}

std::vector<SymbolEvidence> evidenceOf(const StackSet &set) {
  struct Sums {
    Weights under;
    Weights inKernel;
    Weights inPageFaults;
    const void *lastStack = nullptr;
  };
  std::map<std::tuple<std::string, uint32_t, uint64_t>, Sums> symbols;
  std::vector<Sums *> sumsOf;
  for (const StackAddress &address : set.addresses)
    sumsOf.push_back(
        address.symbolOffset < address.symbolSize && address.frames.front().file != none
            ? &symbols[{address.frames.back().function, address.module, address.symbolSize}]
            : nullptr);

  const auto isInKernel = [&](uint32_t address) {
    return set.recording.modules[set.addresses[address].module].path == StackSet::kernel;
  };
  const auto isInFault = [&](uint32_t address) {
    const std::vector<SourceFrame> &frames = set.addresses[address].frames;
    return isInKernel(address) && !frames.empty() && handlesPageFaults(frames.back().function);
  };
  for (const auto &[stack, weight] : set.stacks) {
    const bool isKernels = isInKernel(stack.front());
    const bool isFaults = isKernels && llvm::any_of(stack, isInFault);
    for (const auto [depth, address] : llvm::enumerate(stack)) {
      Sums *sums = sumsOf[address];
      if (!sums || std::exchange(sums->lastStack, &stack) == &stack || depth == 0)
        continue;
      const uint64_t offset = set.addresses[address].symbolOffset;
      addCount(sums->under[offset], weight);
      if (isKernels)
        addCount(sums->inKernel[offset], weight);
      if (isFaults)
        addCount(sums->inPageFaults[offset], weight);
    }
  }

  std::vector<SymbolEvidence> evidence;
  for (const auto &[key, sums] : symbols) {
    const auto &[name, module, size] = key;
    evidence.push_back(
        {name, module, size, listOf(sums.under), listOf(sums.inKernel), listOf(sums.inPageFaults)});
  }
  return evidence;
}

} // namespace heatlens
