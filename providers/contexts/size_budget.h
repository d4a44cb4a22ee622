#pragma once

#include "providers/contexts/merge_plan.h"

namespace heatlens {

/// Chooses which contexts remain under a limit on their number, so that the samples keep as many
/// frames as they can. Every sample goes to the longest remaining context that its own ends with.
///
/// Read from the function outwards, contexts form a tree. With a price on each context, the best
/// choice in a tree takes one pass. The price is then searched for that meets the limit.
class SizeBudget {
public:
  SizeBudget(const ProfileIndex &index, const Progress &progress);

  /// One for each function, since no sample may be lost.
  uint64_t fewestContexts() const { return roots_.size(); }
  /// `mostContexts` is at least fewestContexts().
  MergePlan planFor(uint64_t mostContexts);

private:
  /// Where contexts part or one ends. Nothing in between is worth keeping. In pre-order.
  struct Fork {
    uint32_t end = 0; ///< Of its subtree.
    NodeId context = none;
    double samples = 0; ///< Of `context`.
    uint16_t depth = 0;
    /// It is kept if the nearest fork above that is kept has less than this depth.
    uint16_t keptBelow = 0;
  };

  struct Price {
    double usual = 0;
    /// For the forks before `discountedForks`, which breaks ties.
    double discounted = 0;
    uint32_t discountedForks = 0;
  };

  void addForks(llvm::ArrayRef<Leaf> leaves);
  /// Returns how many contexts the function keeps at this price, and writes their depths if asked.
  uint64_t solve(uint32_t root, const Price &price, std::vector<uint16_t> *depths = nullptr);
  void weigh(uint32_t fork, const Price &price, size_t level);
  uint64_t choose(uint32_t fork, uint16_t keptDepth, std::vector<uint16_t> *depths) const;

  const ProfileIndex &index_;
  const Progress &progress_;
  std::vector<Fork> forks_;
  std::vector<uint32_t> roots_;
  /// The depths of the forks on the path that weigh() is on, after a 0 for none.
  std::vector<uint16_t> path_;
  /// `worth_[level][above]` is the best worth of the children of the fork at `level` on the path,
  /// if the nearest kept fork is the one at `above`.
  std::vector<std::vector<double>> worth_;
};

} // namespace heatlens
