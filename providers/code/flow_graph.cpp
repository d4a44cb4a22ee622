#include "providers/code/flow_graph.h"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/dominator_tree.hpp>
#include <boost/graph/strong_components.hpp>
#include <deque>

namespace heatlens {

using Flow = Instruction::Flow;

FlowGraph::FlowGraph(llvm::ArrayRef<Instruction> instructions, llvm::ArrayRef<Jump> taken)
    : knowsJumps_(!taken.empty()) {
  const auto isPadding = [](const Instruction &instruction) {
    return llvm::StringRef(instruction.text).contains("nop");
  };
  std::vector<bool> starts(instructions.size() + 1);
  starts[0] = true;
  const auto takenIndirectly = llvm::make_filter_range(
      taken, [&](const Jump &jump) { return instructions[jump.from].flow == Flow::IndirectJump; });
  for (const Jump &jump : takenIndirectly)
    starts[jump.to] = true;
  for (size_t at = 0; at < instructions.size(); ++at) {
    const Instruction &instruction = instructions[at];
    if (instruction.flow != Flow::Next && instruction.flow != Flow::Call)
      starts[at + 1] = true;
    if (instruction.target != none && instruction.flow != Flow::Next &&
        instruction.flow != Flow::Call)
      starts[instruction.target] = true;
  }
  for (uint32_t at = 0; at < instructions.size(); ++at) {
    if (starts[at])
      blocks.push_back({at});
    blocks.back().end = at + 1;
    blocks.back().hasCall |= instructions[at].flow == Flow::Call;
    blockOf.push_back(blocks.size() - 1);
  }
  std::vector<uint32_t> indirect;
  for (uint32_t block = 0; block < blocks.size(); ++block) {
    const Instruction &last = instructions[blocks[block].end - 1];
    if (llvm::is_contained({Flow::Next, Flow::Call, Flow::Branch}, last.flow) &&
        block + 1 < blocks.size())
      connect(block, block + 1);
    if ((last.flow == Flow::Branch || last.flow == Flow::Jump) && last.target != none)
      connect(block, blockOf[last.target]);
    blocks[block].jumpsIndirectly = last.flow == Flow::IndirectJump;
    if (blocks[block].jumpsIndirectly && taken.empty())
      indirect.push_back(block);
  }
  for (const Jump &jump : takenIndirectly)
    connect(blockOf[jump.from], blockOf[jump.to]);

  // Padding that nothing reaches is no way into the block that it aligns.
  for (uint32_t block = 1; block + 1 < blocks.size(); ++block)
    if (Block &padding = blocks[block];
        padding.predecessors.empty() &&
        llvm::all_of(instructions.slice(padding.begin, padding.end - padding.begin), isPadding)) {
      padding.successors.clear();
      std::erase(blocks[block + 1].predecessors, block);
    }
  // Jump tables are not read. Code that nothing else reaches must be a case of a switch, and is
  // taken to be one of the nearest switch before it.
  for (uint32_t block = 1; block < blocks.size() && !indirect.empty(); ++block)
    if (blocks[block].predecessors.empty() &&
        !llvm::all_of(
            instructions.slice(blocks[block].begin, blocks[block].end - blocks[block].begin),
            isPadding)) {
      const auto next = std::ranges::lower_bound(indirect, block);
      connect(next == indirect.begin() ? *next : next[-1], block);
    }
}

void FlowGraph::connect(uint32_t from, uint32_t to) {
  blocks[from].successors.push_back(to);
  blocks[to].predecessors.push_back(from);
}

std::vector<uint32_t> FlowGraph::immediateDominators() const {
  using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS>;
  // The library wants every block to be reachable.
  Graph graph(1);
  std::vector<uint32_t> reached = {0};
  std::vector<uint32_t> vertexOf(blocks.size(), none);
  vertexOf[0] = 0;
  for (size_t vertex = 0; vertex < reached.size(); ++vertex)
    for (const uint32_t next : blocks[reached[vertex]].successors) {
      if (vertexOf[next] == none) {
        vertexOf[next] = reached.size();
        reached.push_back(next);
      }
      boost::add_edge(vertex, vertexOf[next], graph);
    }
  std::vector<Graph::vertex_descriptor> parents(reached.size(), Graph::null_vertex());
  boost::lengauer_tarjan_dominator_tree(graph, 0, parents.data());
  std::vector<uint32_t> dominators(blocks.size(), none);
  for (size_t vertex = 1; vertex < reached.size(); ++vertex)
    dominators[reached[vertex]] = reached[parents[vertex]];
  return dominators;
}

bool FlowGraph::repeatsWithout(uint32_t block, uint32_t other) const {
  std::vector<bool> isSeen(blocks.size());
  isSeen[other] = true;
  for (std::deque<uint32_t> pending = {block}; !pending.empty(); pending.pop_front())
    for (const uint32_t next : blocks[pending.front()].successors) {
      if (next == block)
        return true;
      if (!isSeen[next])
        pending.push_back(next);
      isSeen[next] = true;
    }
  return false;
}

std::vector<FlowGraph::Loop> FlowGraph::loops() const {
  std::vector<Loop> found;
  if (blocks.empty())
    return found;
  const std::vector<uint32_t> dominators = immediateDominators();
  const auto dominates = [&](uint32_t header, uint32_t block) {
    while (block != none && block != header)
      block = dominators[block];
    return block == header;
  };
  for (uint32_t header = 0; header < blocks.size(); ++header) {
    std::vector<uint32_t> pending;
    std::ranges::copy_if(blocks[header].predecessors, std::back_inserter(pending),
                         std::bind_front(dominates, header));
    if (pending.empty())
      continue;
    Loop &loop = found.emplace_back(Loop{header, {header}});
    while (!pending.empty()) {
      const uint32_t block = pending.back();
      pending.pop_back();
      if (dominators[block] != none && loop.blocks.insert(block).second)
        llvm::append_range(pending, blocks[block].predecessors);
    }
  }
  if (knowsJumps_)
    addOtherCycles(found);
  return found;
}

void FlowGraph::addOtherCycles(std::vector<Loop> &loops) const {
  constexpr size_t fewestThreadedJumps = 4;
  boost::adjacency_list<> graph(blocks.size());
  for (const auto &[id, block] : llvm::enumerate(blocks))
    for (const uint32_t next : block.successors)
      boost::add_edge(id, next, graph);
  std::vector<size_t> componentOf(blocks.size());
  std::vector<Loop> cycles(boost::strong_components(graph, componentOf.data()));
  for (const auto [block, component] : llvm::enumerate(componentOf))
    cycles[component].blocks.insert(block);

  const auto jumpsIndirectly = [&](uint32_t block) { return blocks[block].jumpsIndirectly; };
  for (Loop &cycle : cycles) {
    const auto isInside = [&](uint32_t block) { return cycle.blocks.contains(block); };
    cycle.isThreaded =
        size_t(llvm::count_if(cycle.blocks, jumpsIndirectly)) >= fewestThreadedJumps &&
        llvm::count_if(cycle.blocks, [&](uint32_t block) {
          return llvm::count_if(blocks[block].predecessors, jumpsIndirectly) > 1;
        }) > 1;
    // Its natural loops are those of the interpreted program.
    if (cycle.isThreaded)
      std::erase_if(loops, [&](const Loop &loop) {
        return isInside(loop.header) && llvm::any_of(loop.blocks, jumpsIndirectly);
      });
    if (cycle.blocks.size() < 2 || llvm::any_of(loops, [&](const Loop &loop) {
          return llvm::includes(loop.blocks, cycle.blocks);
        }))
      continue;
    // Where the most ways meet.
    cycle.header = std::ranges::max(cycle.blocks, {}, [&](uint32_t block) {
      return llvm::count_if(blocks[block].predecessors, isInside);
    });
    loops.push_back(std::move(cycle));
  }
}

// A depth-first search, since the heaviest way may only lead round an inner loop.
std::vector<uint32_t> FlowGraph::hotPath(const Loop &loop, llvm::ArrayRef<double> weights) const {
  std::vector<uint32_t> path = {loop.header};
  std::set<uint32_t> visited;
  while (!path.empty()) {
    const std::vector<uint32_t> &successors = blocks[path.back()].successors;
    // A block that both ways reach has the weight of both.
    const auto weightOf = [&](uint32_t block) {
      const auto isOnlyFromHere = [&](uint32_t other) {
        return other != block && blocks[other].predecessors.size() == 1;
      };
      const auto other = llvm::find_if(successors, isOnlyFromHere);
      return blocks[block].predecessors.size() > 1 && other != successors.end()
                 ? std::min(weights[block], std::max(0.0, weights[path.back()] - weights[*other]))
                 : weights[block];
    };
    uint32_t best = none;
    for (const uint32_t next : successors)
      if (loop.blocks.contains(next) && !visited.contains(next) &&
          (best == none || weightOf(next) > weightOf(best)))
        best = next;
    if (best == loop.header)
      break;
    best == none ? path.pop_back() : path.push_back(*visited.insert(best).first);
  }
  return path;
}

} // namespace heatlens
