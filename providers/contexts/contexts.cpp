#include "providers/contexts/contexts.h"

namespace heatlens {
namespace {

bool isHotter(const Context &left, const Context &right) { return left.count > right.count; }

} // namespace

void ContextTally::add(const InstanceInContext &found) {
  const Instance &instance = found.instance();
  if (found.index.metric().isAdditive())
    add(found.frames, found.inclusive(), instance.total,
        llvm::is_contained(llvm::map_range(found.countedCallers, std::mem_fn(&Frame::function)),
                           instance.function));
  else
    add(found.frames, instance.total, instance.total);
}

void ContextTally::add(llvm::ArrayRef<Frame> frames, uint64_t count, uint64_t own,
                       bool isRecursive) {
  minDepth_ = size_++ ? std::min(minDepth_, frames.size()) : frames.size();
  maxDepth_ = std::max(maxDepth_, frames.size());
  addCount(sum_, isRecursive ? 0 : count);
  // Otherwise the rounds of one recursion would crowd out all other callers.
  keep(frames, isRecursive ? own : count, own);
}

void ContextTally::add(const ContextTally &other) {
  if (other.size_ == 0)
    return;
  minDepth_ = size_ ? std::min(minDepth_, other.minDepth_) : other.minDepth_;
  maxDepth_ = std::max(maxDepth_, other.maxDepth_);
  size_ += other.size_;
  addCount(sum_, other.sum_);
  for (const Context &context : other.heap_)
    keep(context.frames, context.count, context.own);
}

std::vector<Context> ContextTally::hottest() const {
  std::vector<Context> sorted = heap_;
  std::ranges::sort_heap(sorted, isHotter);
  return sorted;
}

void ContextTally::keep(llvm::ArrayRef<Frame> frames, uint64_t count, uint64_t own) {
  if (heap_.size() == kept_) {
    if (heap_.empty() || count <= heap_.front().count)
      return;
    std::ranges::pop_heap(heap_, isHotter);
    heap_.pop_back();
  }
  heap_.push_back({frames, count, own});
  std::ranges::push_heap(heap_, isHotter);
}

ContextTally contextsOf(const Snapshot &snapshot, llvm::ArrayRef<FunctionId> functions,
                        size_t limit, const Progress &progress) {
  ContextTally tally(limit);
  forEachInstance(snapshot, functions, progress, [&](const InstanceInContext &found) {
    if (found.inclusive() > 0)
      tally.add(found);
  });
  return tally;
}

} // namespace heatlens
