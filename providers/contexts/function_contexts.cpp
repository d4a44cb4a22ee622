#include "providers/contexts/function_contexts.h"

namespace heatlens {
namespace {

bool comesBefore(llvm::ArrayRef<Frame> left, llvm::ArrayRef<Frame> right) {
  const auto [a, b] = std::ranges::mismatch(left, right);
  return b != right.end() && (a == left.end() || *a < *b);
}

} // namespace

void FunctionContexts::load(FunctionId function) {
  leaves_.clear();
  frames_.clear();
  std::vector<size_t> ends;
  std::vector<Frame> context;
  for (const NodeId place : index_.places(function)) {
    const ProfileIndex::Node &node = index_.node(place);
    if (node.function != function || !node.record)
      continue;
    index_.frames(place, context);
    llvm::append_range(frames_, llvm::reverse(context));
    ends.push_back(frames_.size());
    leaves_.push_back({place, index_.sizeOfRecord(place)});
  }
  for (size_t at = 0; at < leaves_.size(); ++at)
    leaves_[at].frames =
        llvm::ArrayRef(frames_).take_front(ends[at]).drop_front(at ? ends[at - 1] : 0);
  std::ranges::sort(leaves_, comesBefore, &Leaf::frames);
}

void FunctionContexts::forEachMerged(llvm::function_ref<Fate(const Leaf &)> fateOf,
                                     llvm::function_ref<void(const MergedContext &)> visit) {
  members_.clear();
  for (const Leaf &leaf : leaves_)
    if (const Fate fate = fateOf(leaf); fate.depth > 0)
      members_.emplace_back(&leaf, fate);
  const auto kept = [](const auto &member) {
    return member.first->frames.take_front(member.second.depth);
  };
  // Contexts that are cut to one depth stay in order.
  std::ranges::stable_sort(members_, {}, [&](const auto &member) { return kept(member).size(); });
  for (llvm::ArrayRef rest = members_; !rest.empty();) {
    MergedContext merged = {kept(rest.front())};
    merged.members = rest.take_while([&](const auto &next) { return kept(next) == merged.frames; });
    for (const auto &[leaf, fate] : merged.members) {
      addCount(merged.total, leaf->size.total);
      merged.isCold &= fate.isCold;
    }
    visit(merged);
    rest = rest.drop_front(merged.members.size());
  }
}

void forEachFunctionOf(size_t batch, const ProfileIndex &index,
                       llvm::function_ref<void(FunctionContexts &)> visit) {
  FunctionContexts contexts(index);
  const size_t end = std::min<size_t>(index.functionCount(), (batch + 1) * functionsPerBatch);
  for (FunctionId function = batch * functionsPerBatch; function < end; ++function) {
    contexts.load(function);
    if (!contexts.leaves().empty())
      visit(contexts);
  }
}

} // namespace heatlens
