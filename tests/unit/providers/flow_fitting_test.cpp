#include "providers/code/flow_fitting.h"

#include <catch2/catch.hpp>

using namespace heatlens;
using Flow = Instruction::Flow;
using Counts = std::vector<uint64_t>;
using enum Evidence;

namespace {

/// Each instruction is a block of its own.
Counts capped(const std::vector<std::pair<Flow, uint32_t>> &code,
              const std::vector<Evidence> &evidence, Counts counts) {
  std::vector<Instruction> instructions;
  for (const auto &[flow, target] : code)
    instructions.push_back({.flow = flow, .target = target});
  capByFlow(FlowGraph(instructions), evidence, counts);
  return counts;
}

} // namespace

TEST_CASE("a copy of a hot line gets what the other way leaves") {
  CHECK(capped({{Flow::Branch, 2}, {Flow::End, none}, {Flow::End, none}}, {Own, Own, Shared},
               {100, 90, 5000}) == Counts{100, 90, 10});
}

TEST_CASE("a loop keeps its count, and the block after it loses the loop's") {
  CHECK(capped({{Flow::Jump, 1}, {Flow::Branch, 1}, {Flow::End, none}}, {Own, Shared, Shared},
               {10, 5000, 5000}) == Counts{10, 5000, 10});
}

TEST_CASE("a cycle with two ways in keeps its counts") {
  CHECK(capped({{Flow::Branch, 2}, {Flow::Jump, 2}, {Flow::Branch, 1}, {Flow::End, none}},
               {Own, Shared, Shared, Own}, {10, 5000, 5000, 10}) == Counts{10, 5000, 5000, 10});
}
