#include "providers/contexts/merge_plan.h"

namespace heatlens {

void MergePlan::apply(FunctionContexts &contexts,
                      llvm::function_ref<void(const MergedContext &)> visit) const {
  const auto fateOf = [&](const Leaf &leaf) -> Fate {
    if (!depths.empty())
      return {depths[leaf.node], depths[leaf.node] < leaf.frames.size()};
    if (leaf.size.total >= threshold)
      return {uint32_t(leaf.frames.size())};
    return {merge ? depth : 0, true};
  };
  contexts.forEachMerged(fateOf, [&](const MergedContext &merged) {
    if (!trim || !merged.isCold || merged.total >= threshold)
      visit(merged);
  });
}

void requireFullContexts(const ProfileIndex &index) {
  if (index.info().has(ProfileInfo::ContextSensitive))
    return;
  fail("{0}: {1} To get full contexts, use 'heatlens record --branches', or run llvm-profgen with "
       "--gen-cs-nested-profile=0 --csspgo-preinliner=0 --csprof-merge-cold-context=0.",
       index.file().name(),
       index.info().has(ProfileInfo::PreInlined)
           ? "this is a nested profile: llvm-profgen has already merged every context that it did "
             "not inline, so there are none to re-aggregate."
           : "this profile has no calling contexts to re-aggregate, only functions and the calls "
             "nested in them.");
}

} // namespace heatlens
