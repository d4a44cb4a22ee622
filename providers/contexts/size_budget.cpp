#include "providers/contexts/size_budget.h"

#include "indexer/profile/limits.h"

#include <cmath>
#include <ranges>

namespace heatlens {

SizeBudget::SizeBudget(const ProfileIndex &index, const Progress &progress)
    : index_(index), progress_(progress), path_(limits::contextDepth + 1),
      worth_(limits::contextDepth + 1) {
  for (size_t batch = 0; batch < batchCount(index); ++batch) {
    progress.report("Reading contexts", batch, batchCount(index));
    forEachFunctionOf(batch, index, [&](FunctionContexts &contexts) {
      roots_.push_back(forks_.size());
      addForks(contexts.leaves());
    });
  }
}

void SizeBudget::addForks(llvm::ArrayRef<Leaf> leaves) {
  const llvm::ArrayRef<Frame> first = leaves.front().frames;
  const uint16_t depth = std::ranges::mismatch(first, leaves.back().frames).in1 - first.begin();
  const size_t self = forks_.size();
  forks_.push_back({.depth = depth});
  if (first.size() == depth) {
    forks_[self].context = leaves.front().node;
    forks_[self].samples = leaves.consume_front().size.total;
  }
  while (!leaves.empty()) {
    const auto branch = leaves.take_while(
        [&](const Leaf &leaf) { return leaf.frames[depth] == leaves.front().frames[depth]; });
    addForks(branch);
    leaves = leaves.drop_front(branch.size());
  }
  forks_[self].end = forks_.size();
}

MergePlan SizeBudget::planFor(uint64_t mostContexts) {
  // Keeping a context gains a whole number, and at most all samples times the greatest depth.
  double tooLow = 0;
  double enough = (double(index_.node(ProfileIndex::root).inclusive) + 1) * limits::contextDepth;
  constexpr int mostRounds = 60;
  for (int round = 0; round < mostRounds && enough - tooLow > 0.01 + enough * 1e-5; ++round) {
    progress_.report("Fitting the budget", round, mostRounds / 2.0 + round / 2.0);
    const double price = std::sqrt((tooLow + 1) * (enough + 1)) - 1;
    uint64_t contexts = 0;
    for (const uint32_t root : roots_)
      contexts += solve(root, {price});
    (contexts > mostContexts ? tooLow : enough) = price;
  }

  MergePlan plan = {.depths = std::vector<uint16_t>(index_.nodeCount())};
  std::vector<uint64_t> counts;
  uint64_t spare = mostContexts;
  for (const uint32_t root : roots_)
    spare -= counts.emplace_back(solve(root, {enough}, &plan.depths));
  // Many contexts may be worth exactly the price. They get what is left.
  for (size_t at = 0; at < roots_.size() && spare > 0; ++at) {
    const uint32_t root = roots_[at];
    // Some contexts only pay together, so a part of them needs a lower price.
    const double low = solve(root, {tooLow}) - counts[at] <= spare ? tooLow : tooLow / 2;
    const auto moreWith = [&](uint32_t discounted) {
      return solve(root, {enough, low, discounted}) - counts[at];
    };
    const auto cuts = std::views::iota(root + 1, forks_[root].end + 1);
    const uint32_t cut = moreWith(cuts.back()) <= spare
                             ? cuts.back()
                             : *std::ranges::partition_point(cuts, [&](uint32_t discounted) {
                                 return moreWith(discounted) <= spare;
                               }) - 1;
    spare -= solve(root, {enough, low, cut}, &plan.depths) - counts[at];
  }
  return plan;
}

uint64_t SizeBudget::solve(uint32_t root, const Price &price, std::vector<uint16_t> *depths) {
  worth_[0].assign(1, 0);
  weigh(root, price, 1);
  return choose(root, 0, depths);
}

void SizeBudget::weigh(uint32_t index, const Price &price, size_t level) {
  Fork &fork = forks_[index];
  path_[level] = fork.depth;
  std::vector<double> &below = worth_[level];
  below.assign(level + 1, 0);
  for (uint32_t child = index + 1; child < fork.end; child = forks_[child].end)
    weigh(child, price, level + 1);
  const double ifKept = below[level] + fork.samples * fork.depth -
                        (index < price.discountedForks ? price.discounted : price.usual);
  fork.keptBelow = 0;
  for (size_t above = 0; above < level; ++above) {
    const double ifMerged = below[above] + fork.samples * path_[above];
    const bool wouldBeLost = above == 0 && fork.context != none;
    const bool isKept = wouldBeLost || ifKept > ifMerged;
    if (isKept)
      fork.keptBelow = path_[above] + 1;
    worth_[level - 1][above] += isKept ? ifKept : ifMerged;
  }
}

uint64_t SizeBudget::choose(uint32_t index, uint16_t keptDepth,
                            std::vector<uint16_t> *depths) const {
  const Fork &fork = forks_[index];
  uint64_t contexts = keptDepth < fork.keptBelow;
  if (contexts)
    keptDepth = fork.depth;
  if (depths && fork.context != none)
    (*depths)[fork.context] = keptDepth;
  for (uint32_t child = index + 1; child < fork.end; child = forks_[child].end)
    contexts += choose(child, keptDepth, depths);
  return contexts;
}

} // namespace heatlens
