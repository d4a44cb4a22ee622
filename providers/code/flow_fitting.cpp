#include "providers/code/flow_fitting.h"

namespace heatlens {
namespace {

using Side = std::vector<uint32_t> FlowGraph::Block::*;

/// Upper bounds, of which those of blocks with lines of their own are taken to be exact.
class Bounds {
public:
  Bounds(const FlowGraph &graph, llvm::ArrayRef<Evidence> evidence, std::span<uint64_t> counts)
      : blocks_(graph.blocks), evidence_(evidence) {
    for (const auto &[known, count] : llvm::zip(evidence, counts))
      most.push_back(known == Evidence::None ? UINT64_MAX : count);
  }

  void tighten(uint32_t id, Side side, Side opposite) {
    if (evidence_[id] == Evidence::Own || (blocks_[id].*side).empty())
      return;
    uint64_t flow = 0;
    for (const uint32_t neighbour : blocks_[id].*side)
      addCount(flow, leftFor(id, neighbour, side, opposite));
    most[id] = std::min(most[id], flow);
  }

  std::vector<uint64_t> most;

private:
  /// What a neighbour does not owe to other blocks, which have no other way on that side.
  uint64_t leftFor(uint32_t id, uint32_t neighbour, Side side, Side opposite) const {
    uint64_t left = most[neighbour];
    for (const uint32_t other : blocks_[neighbour].*opposite)
      if (other != id && evidence_[other] == Evidence::Own && (blocks_[other].*side).size() == 1)
        left -= left == UINT64_MAX ? 0 : std::min(left, most[other]);
    return left;
  }

  const std::vector<FlowGraph::Block> &blocks_;
  llvm::ArrayRef<Evidence> evidence_;
};

void capByNeighbours(const FlowGraph &graph, llvm::ArrayRef<Evidence> evidence,
                     std::span<uint64_t> counts) {
  using Block = FlowGraph::Block;
  constexpr int rounds = 4;
  Bounds bounds(graph, evidence, counts);
  for (int round = 0; round < rounds; ++round) {
    for (uint32_t id = 1; id < counts.size(); ++id)
      bounds.tighten(id, &Block::predecessors, &Block::successors);
    for (uint32_t id = counts.size(); id-- > 0;)
      if (!graph.blocks[id].jumpsIndirectly)
        bounds.tighten(id, &Block::successors, &Block::predecessors);
  }
  for (const auto &[count, most] : llvm::zip(counts, bounds.most))
    count = std::min(count, most);
}

/// The code after a loop often has the loop's line, and runs once each time the loop starts.
void capByDominators(const FlowGraph &graph, std::span<uint64_t> counts) {
  // Sampling alone makes neighbours differ, and may miss a block altogether.
  const auto isFarAbove = [](uint64_t count, uint64_t bound) {
    return bound > 0 && count / 8 > bound;
  };
  const std::vector<uint32_t> dominators = graph.immediateDominators();
  for (uint32_t id = 1; id < counts.size(); ++id) {
    uint32_t above = dominators[id];
    while (above != none && !isFarAbove(counts[id], counts[above]))
      above = dominators[above];
    if (above != none && !graph.repeatsWithout(id, above))
      counts[id] = counts[above];
  }
}

} // namespace

void preferWaysWithoutCalls(const FlowGraph &graph, std::span<uint64_t> counts) {
  for (const auto &[id, block] : llvm::enumerate(graph.blocks)) {
    const std::vector<uint32_t> &ways = block.successors;
    const auto isTakenAlways = [&, count = counts[id]](uint32_t way) {
      return graph.blocks[way].predecessors.size() == 1 && counts[way] >= count - count / 10;
    };
    if (ways.size() == 2 && graph.blocks[ways[0]].hasCall != graph.blocks[ways[1]].hasCall &&
        llvm::all_of(ways, isTakenAlways) && counts[ways[0]] == counts[ways[1]])
      counts[ways[graph.blocks[ways[1]].hasCall]] = 0;
  }
}

void capByFlow(const FlowGraph &graph, llvm::ArrayRef<Evidence> evidence,
               std::span<uint64_t> counts) {
  // The targets of indirect jumps are guesses, which may be good for a block and not for a path.
  if (!counts.empty() &&
      llvm::none_of(graph.blocks, std::mem_fn(&FlowGraph::Block::jumpsIndirectly)))
    capByDominators(graph, counts);
  capByNeighbours(graph, evidence, counts);
}

} // namespace heatlens
