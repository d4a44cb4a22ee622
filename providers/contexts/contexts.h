#pragma once

#include "providers/contexts/instances.h"

namespace heatlens {

struct Context {
  std::vector<Frame> frames;
  /// What it is ranked by. In a recording that is all the time under it.
  uint64_t count = 0;
  /// Without what it calls.
  uint64_t own = 0;
};

/// How many contexts reach a line or a function, and the hottest of them.
class ContextTally {
public:
  explicit ContextTally(size_t kept = 4) : kept_(kept) {}

  /// With `isRecursive`, the count is a part of another context's too.
  void add(llvm::ArrayRef<Frame> frames, uint64_t count, uint64_t own, bool isRecursive = false);
  /// As a context of its function.
  void add(const InstanceInContext &found);
  void add(const ContextTally &other);

  uint64_t size() const { return size_; }
  uint64_t sum() const { return sum_; }
  double shareOf(const Context &context) const {
    return sum_ ? std::min(1.0, double(context.count) / double(sum_)) : 0;
  }
  size_t minDepth() const { return minDepth_; }
  size_t maxDepth() const { return maxDepth_; }
  /// The hottest comes first.
  std::vector<Context> hottest() const;

private:
  void keep(llvm::ArrayRef<Frame> frames, uint64_t count, uint64_t own);

  size_t kept_;
  uint64_t size_ = 0;
  uint64_t sum_ = 0;
  size_t minDepth_ = 0;
  size_t maxDepth_ = 0;
  /// The coldest is on top.
  std::vector<Context> heap_;
};

/// The contexts that have samples in or under `functions`, each with its total.
ContextTally contextsOf(const Snapshot &snapshot, llvm::ArrayRef<FunctionId> functions,
                        size_t limit, const Progress &progress);

} // namespace heatlens
