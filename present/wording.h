#pragma once

#include "indexer/names/names.h"
#include "present/metric_words.h"
#include "providers/contexts/contexts.h"

/// How names and contexts read, the same in the terminal and in editors.
namespace heatlens {

/// For a list. Where several would read the same, each adds where its signature starts to differ.
std::vector<std::string> distinctNames(const ProfileIndex &index,
                                       llvm::ArrayRef<FunctionId> functions);

/// Ever shorter forms of a name, for a place that it may not fit.
std::vector<std::string> shorterNames(const std::string &displayName);

/// "7 contexts, depth 6–11".
std::string describe(const ContextTally &contexts);

/// A frame as one step of "main › … › trace › intersect".
struct ShownStep {
  /// In the context. Empty for "…".
  std::optional<size_t> position;
  std::string label;
};
/// Shortens `contexts[which]` to its last frames and those that tell it from the others.
std::vector<ShownStep> abbreviate(const ProfileIndex &index, llvm::ArrayRef<Context> contexts,
                                  size_t which);
std::string joinSteps(llvm::ArrayRef<ShownStep> steps);
/// "62% main › trace › intersect (depth 3)". `contexts` are the hottest of `tally`.
std::string summarize(const ProfileIndex &index, const ContextTally &tally,
                      llvm::ArrayRef<Context> contexts, size_t which);

} // namespace heatlens
