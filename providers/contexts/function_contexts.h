#pragma once

#include "indexer/index/profile_index.h"
#include "indexer/support/progress.h"

namespace heatlens {

/// A context with a record, seen from its own function outwards.
struct Leaf {
  NodeId node = none;
  ProfileIndex::RecordSize size;
  /// The function itself comes first.
  llvm::ArrayRef<Frame> frames;
};

/// What re-aggregation does to one context.
struct Fate {
  /// How many frames it keeps. 0 drops it.
  uint32_t depth = 0;
  /// It is below the threshold, and so loses its attributes and may be trimmed.
  bool isCold = false;
};

/// Contexts that become one.
struct MergedContext {
  /// The function itself comes first.
  llvm::ArrayRef<Frame> frames;
  llvm::ArrayRef<std::pair<const Leaf *, Fate>> members;
  uint64_t total = 0;
  bool isCold = true;
};

/// The contexts that end in one function. Merging never crosses functions, so each is worked on
/// alone. One object serves many functions in turn.
class FunctionContexts {
public:
  explicit FunctionContexts(const ProfileIndex &index) : index_(index) {}

  void load(FunctionId function);
  /// Ordered by their frames.
  llvm::ArrayRef<Leaf> leaves() const { return leaves_; }
  /// Visits what remains once each context has met its fate.
  void forEachMerged(llvm::function_ref<Fate(const Leaf &)> fateOf,
                     llvm::function_ref<void(const MergedContext &)> visit);

private:
  const ProfileIndex &index_;
  std::vector<Leaf> leaves_;
  std::vector<Frame> frames_;
  std::vector<std::pair<const Leaf *, Fate>> members_;
};

/// Functions are shared out among threads in batches of this many.
constexpr uint32_t functionsPerBatch = 256;

inline size_t batchCount(const ProfileIndex &index) {
  return llvm::divideCeil(index.functionCount(), functionsPerBatch);
}

/// Loads each function of a batch that has contexts.
void forEachFunctionOf(size_t batch, const ProfileIndex &index,
                       llvm::function_ref<void(FunctionContexts &)> visit);

} // namespace heatlens
