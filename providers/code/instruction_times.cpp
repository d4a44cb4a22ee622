#include "providers/code/instruction_times.h"

namespace heatlens {

InstructionTimes::InstructionTimes(const CountedCode &code)
    : own(code.instructions.size()), under(code.instructions.size()) {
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
      return double(code.counted ? code.edgeCount(before, block) : code.blockCounts[before]);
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
  if (code.evidence)
    for (const auto &[offset, weight] : code.evidence->under)
      under[code.instructionAt(offset)] += double(weight);
}

} // namespace heatlens
