#pragma once

#include "providers/contexts/function_contexts.h"

namespace heatlens {

/// Decides what becomes of each context, by llvm-profdata's rule or by a budget.
struct MergePlan {
  /// A context whose total is below this is cold.
  uint64_t threshold = 0;
  /// Cold contexts keep this many frames.
  uint32_t depth = 1;
  bool merge = true;
  /// Drops what is cold after merging.
  bool trim = false;
  /// If not empty, it replaces the above: the depth for each context, by NodeId.
  std::vector<uint16_t> depths;

  /// Visits the contexts that remain of one function.
  void apply(FunctionContexts &contexts,
             llvm::function_ref<void(const MergedContext &)> visit) const;
};

/// Throws, with what to do instead, unless the profile has full contexts.
void requireFullContexts(const ProfileIndex &index);

} // namespace heatlens
