#include "providers/code/flow_graph.h"

#include <catch2/catch.hpp>

#include <random>

using namespace heatlens;
using enum Instruction::Flow;
using Code = std::vector<std::pair<Instruction::Flow, uint32_t>>;
using Blocks = std::set<uint32_t>;

namespace {

FlowGraph graphOf(const Code &code, llvm::ArrayRef<FlowGraph::Jump> taken = {}) {
  std::vector<Instruction> instructions;
  for (const auto &[flow, target] : code)
    instructions.push_back({.flow = flow, .target = target});
  return FlowGraph(instructions, taken);
}

std::vector<Blocks> loopsOf(const FlowGraph &graph) {
  std::vector<Blocks> loops;
  for (const FlowGraph::Loop &loop : graph.loops())
    loops.push_back(loop.blocks);
  return loops;
}

Blocks reachedWithout(const FlowGraph &graph, uint32_t removed) {
  Blocks reached;
  for (std::vector<uint32_t> open = {0}; !open.empty();) {
    const uint32_t block = open.back();
    open.pop_back();
    if (block != removed && reached.insert(block).second)
      llvm::append_range(open, graph.blocks[block].successors);
  }
  return reached;
}

} // namespace

TEST_CASE("a block ends at a branch and before its target, and not at a call") {
  const FlowGraph graph =
      graphOf({{Next, none}, {Next, none}, {Call, none}, {Branch, 1}, {Next, none}, {End, none}});
  CHECK(graph.blockOf == std::vector<uint32_t>{0, 1, 1, 1, 2, 2});
  CHECK(graph.blocks[1].hasCall);
  CHECK(graph.blocks[2].successors.empty());
}

TEST_CASE("an outer loop holds the inner one") {
  const FlowGraph graph = graphOf({{Jump, 1}, {Jump, 2}, {Branch, 2}, {Branch, 1}, {End, none}});
  CHECK(loopsOf(graph) == std::vector<Blocks>{{1, 2, 3}, {2}});
  CHECK(graph.repeatsWithout(2, 1));
  CHECK(!graph.repeatsWithout(1, 2));
}

TEST_CASE("the hot path takes the heavier side of a branch") {
  const FlowGraph graph =
      graphOf({{Jump, 1}, {Branch, 3}, {Jump, 4}, {Jump, 4}, {Branch, 1}, {End, none}});
  const FlowGraph::Loop loop = graph.loops().at(0);
  CHECK(graph.hotPath(loop, {1, 100, 10, 90, 100, 1}) == std::vector<uint32_t>{1, 3, 4});
  CHECK(graph.hotPath(loop, {1, 100, 90, 10, 100, 1}) == std::vector<uint32_t>{1, 2, 4});
}

TEST_CASE("a cycle with two ways in is a loop once its jumps are known") {
  const Code code = {{Branch, 2}, {Jump, 2}, {Branch, 1}, {End, none}};
  CHECK(loopsOf(graphOf(code)).empty());
  CHECK(loopsOf(graphOf(code, {{0, 2, 1}, {1, 2, 50}, {2, 1, 50}})) == std::vector<Blocks>{{1, 2}});
}

TEST_CASE("a block's dominators are those without which it is not reached") {
  constexpr uint32_t size = 12;
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    Code code;
    while (code.size() + 1 < size)
      code.emplace_back(random() % 4 ? Branch : Jump, random() % size);
    code.emplace_back(End, none);
    const FlowGraph graph = graphOf(code);
    const std::vector<uint32_t> dominators = graph.immediateDominators();
    for (const uint32_t block : reachedWithout(graph, none)) {
      Blocks expected;
      for (uint32_t other = 0; other < graph.blocks.size(); ++other)
        if (!reachedWithout(graph, other).contains(block))
          expected.insert(other);
      Blocks found;
      for (uint32_t above = block; above != none; above = dominators[above])
        found.insert(above);
      REQUIRE(found == expected);
    }
  }
}
