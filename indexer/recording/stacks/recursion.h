#pragma once

#include "indexer/recording/stacks/frame_table.h"

#include <boost/unordered/unordered_flat_set.hpp>

/// A function that calls itself from two places has a context for each path through it, and so
/// nearly one for each sample. Folding drops the rounds of a recursion that bring no new line onto
/// the stack. Every line and function of the stack stays on it, so their totals stay exact, and
/// every call that remains is one that was made.
namespace heatlens {

class RecursionFolder {
public:
  /// The outermost frame comes first.
  void fold(std::vector<StackFrame> &frames);

private:
  llvm::DenseSet<uint64_t> seen_;
};

/// Counts the distinct contexts of stacks that have a recursion.
class RecursiveContexts {
public:
  void add(llvm::ArrayRef<StackFrame> frames);
  size_t size() const { return contexts_.size(); }

private:
  boost::unordered_flat_set<uint64_t> contexts_;
};

} // namespace heatlens
