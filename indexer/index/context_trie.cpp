#include "indexer/index/context_trie.h"

#include "indexer/support/append.h"

namespace heatlens {

using index_format::rootNode;

size_t ContextTrie::ByContent::operator()(NodeId id) const {
  const Node &node = (*nodes)[id];
  return (uint64_t(node.parent) << 32 | node.function) +
         node.callSite.packed() * 0x9e3779b97f4a7c15;
}

bool ContextTrie::ByContent::operator()(NodeId left, NodeId right) const {
  const Node &a = (*nodes)[left];
  const Node &b = (*nodes)[right];
  return a.parent == b.parent && a.function == b.function && a.callSite == b.callSite;
}

ContextTrie::ContextTrie() : nodes(1), ids_(0, ByContent{&nodes}, ByContent{&nodes}) {}

NodeId ContextTrie::intern(llvm::ArrayRef<Frame> callers, FunctionId function) {
  NodeId parent = rootNode;
  Location callSite;
  for (size_t depth = 0; depth <= callers.size(); ++depth) {
    const FunctionId callee = depth < callers.size() ? callers[depth].function : function;
    if (depth >= path_.size() || nodes[path_[depth]].function != callee ||
        nodes[path_[depth]].callSite != callSite) {
      path_.resize(depth);
      path_.push_back(child(parent, callSite, callee));
    }
    parent = path_[depth];
    if (depth < callers.size())
      callSite = callers[depth].callSite;
  }
  return parent;
}

void ContextTrie::reserve(size_t count) { nodes.reserve(count); }

NodeId ContextTrie::child(NodeId parent, Location callSite, FunctionId function) {
  const NodeId candidate = nodes.size();
  append(nodes, {.function = function, .parent = parent, .callSite = callSite});
  if (parent == rootNode && function >= outermost_.size())
    outermost_.resize(2 * size_t(function) + 1, none);
  const NodeId id = parent == rootNode
                        ? outermost_[function] = std::min(outermost_[function], candidate)
                        : twinOf(candidate);
  if (id == candidate)
    nodes.back().nextSibling = std::exchange(nodes[parent].firstChild, candidate);
  else
    nodes.pop_back();
  return id;
}

// Most nodes have a few children, which were added just now. Only larger families are hashed.
NodeId ContextTrie::twinOf(NodeId candidate) {
  constexpr size_t largestUnhashed = 8;
  llvm::SmallVector<NodeId, largestUnhashed> siblings;
  for (NodeId id = nodes[nodes[candidate].parent].firstChild; id != none;
       id = nodes[id].nextSibling) {
    if (ids_.key_eq()(id, candidate))
      return id;
    if (siblings.size() == largestUnhashed)
      return *ids_.insert(candidate).first;
    siblings.push_back(id);
  }
  if (siblings.size() == largestUnhashed) {
    ids_.insert(siblings.begin(), siblings.end());
    ids_.insert(candidate);
  }
  return candidate;
}

void ContextTrie::sumSubtrees(llvm::MutableArrayRef<index_format::FunctionTotals> totals) {
  ids_.clear();
  ids_.rehash(0);
  std::vector<uint16_t> timesOnPath(totals.size());
  const auto visit = [&](const auto &visit, Node &parent) -> void {
    for (NodeId id = parent.firstChild; id != none; id = nodes[id].nextSibling) {
      Node &node = nodes[id];
      ++timesOnPath[node.function];
      visit(visit, node);
      if (--timesOnPath[node.function] == 0)
        addCount(totals[node.function].inclusive, node.inclusive);
      addCount(parent.inclusive, node.inclusive);
    }
  };
  visit(visit, nodes[rootNode]);
}

} // namespace heatlens
