#pragma once

#include "indexer/index/index_format.h"

#include <boost/unordered/unordered_flat_set.hpp>

namespace heatlens {

/// The calling contexts of an index that is being built.
class ContextTrie {
public:
  using Node = index_format::Node;

  ContextTrie();
  ContextTrie(const ContextTrie &) = delete;
  ContextTrie &operator=(const ContextTrie &) = delete;

  /// Finds or adds the context of `function` under `callers`.
  NodeId intern(llvm::ArrayRef<Frame> callers, FunctionId function);
  NodeId child(NodeId parent, Location callSite, FunctionId function);
  void reserve(size_t count);
  /// Turns each node's own total into the sum over its subtree, and adds those to the functions'
  /// inclusive totals. No context may be added afterwards.
  void sumSubtrees(llvm::MutableArrayRef<index_format::FunctionTotals> totals);

  std::vector<Node> nodes;

private:
  /// Hashes and compares nodes through their ids, so that the set is a fraction of a map's size.
  struct ByContent {
    const std::vector<Node> *nodes;
    size_t operator()(NodeId id) const;
    bool operator()(NodeId left, NodeId right) const;
  };

  /// The earlier node that equals this new one, or else the new one.
  NodeId twinOf(NodeId candidate);

  boost::unordered_flat_set<NodeId, ByContent, ByContent> ids_;
  /// The root's children, by function. A flat profile has no others, and so needs no hashing.
  std::vector<NodeId> outermost_;
  /// The last context. Profiles are mostly sorted, so the next shares most of it.
  std::vector<NodeId> path_;
};

} // namespace heatlens
