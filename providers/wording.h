#pragma once

#include "providers/contexts/contexts.h"

/// How numbers, names and contexts read, the same in the terminal and in editors.
namespace heatlens {

/// "11,208".
std::string exactCount(uint64_t count);
/// "11.2k".
std::string shortCount(uint64_t count);
/// The same, or "35.0 ms" if the count is of nanoseconds.
std::string countLabel(uint64_t count, bool isTime);
/// "11,208", or "35.0 ms" if the profile's counts are time.
std::string fullLabel(uint64_t count, const ProfileInfo &info);
/// "9.1%". A share that is not 0 never reads as 0.
std::string percent(double share);
std::string plural(uint64_t count, llvm::StringRef noun);
std::string byteSize(uint64_t bytes);

/// Control characters and invalid UTF-8 become visible, so that text cannot steer a terminal.
std::string printable(llvm::StringRef text);

std::string displayName(const ProfileIndex &index, FunctionId function);
/// For a list. Where several would read the same, each adds where its signature starts to differ.
std::vector<std::string> distinctNames(const ProfileIndex &index,
                                       llvm::ArrayRef<FunctionId> functions);
/// Drops outer scopes, and then the end, to fit about `width` characters.
std::string shortName(llvm::StringRef displayName, size_t width);

/// "7 contexts, depth 6–11".
std::string describe(const ContextTally &contexts);

/// A frame as one step of "main › … › trace › intersect".
struct Step {
  /// In the context. Empty for "…".
  std::optional<size_t> position;
  std::string label;
};
/// Shortens `contexts[which]` to its last frames and those that tell it from the others.
std::vector<Step> abbreviate(const ProfileIndex &index, llvm::ArrayRef<Context> contexts,
                             size_t which);
std::string joinSteps(llvm::ArrayRef<Step> steps);
/// "62% main › trace › intersect (depth 3)". `contexts` are the hottest of `tally`.
std::string summarize(const ProfileIndex &index, const ContextTally &tally,
                      llvm::ArrayRef<Context> contexts, size_t which);

} // namespace heatlens
