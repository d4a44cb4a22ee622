#include "providers/code/instruction_times.h"

namespace heatlens {

InstructionTimes::InstructionTimes(const CountedCode &code)
    : own(code.instructions.size()), under(own), inKernel(own), inPageFaults(own) {
  const std::vector<FlowGraph::Block> &blocks = code.graph.blocks;
  for (const auto [at, weight] : llvm::enumerate(code.samples)) {
    const uint32_t block = code.graph.blockOf[at];
    if (weight == 0)
      continue;
    if (at != blocks[block].begin) {
      own[at - 1] += double(weight);
      continue;
    }
    const auto wayFrom = [&](uint32_t before) {
      if (code.counted)
        return double(code.edgeCount(before, block));
      return code.simulated.empty() ? double(code.blockCounts[before])
                                    : code.frequencyOf(blocks[before].end - 1);
    };
    double ways = 0;
    for (const uint32_t before : blocks[block].predecessors)
      ways += wayFrom(before);
    if (ways == 0)
      own[at] += double(weight);
    else
      for (const uint32_t before : blocks[block].predecessors)
        own[blocks[before].end - 1] += double(weight) * wayFrom(before) / ways;
  }
  if (!code.evidence)
    return;
  const auto spread = [&](llvm::ArrayRef<InstructionWeight> weights, std::vector<double> &times) {
    for (const auto &[offset, weight] : weights)
      times[code.instructionAt(offset)] += double(weight);
  };
  spread(code.evidence->under, under);
  spread(code.evidence->inKernel, inKernel);
  spread(code.evidence->inPageFaults, inPageFaults);
}

} // namespace heatlens
