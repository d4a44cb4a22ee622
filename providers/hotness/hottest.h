#pragma once

#include "providers/contexts/instances.h"

namespace heatlens {

struct FunctionCost {
  FunctionId function = none;
  FunctionTotals totals;
};

/// The functions with the most samples by `measure`, the hottest first. Needs no source.
std::vector<FunctionCost> hottestFunctions(const Snapshot &snapshot,
                                           uint64_t FunctionTotals::*measure, size_t limit,
                                           const Progress &progress);

/// For a recording: by the symbol that each sample is in, inlined code included, as perf reports
/// it.
std::vector<FunctionCost> hottestSymbols(const ProfileIndex &index, size_t limit);
/// By their time with calls. A symbol has the same figures as in hottestSymbols().
std::vector<FunctionCost> hottestWithCalls(const Snapshot &snapshot, size_t limit,
                                           const Progress &progress);

/// What `top` lists for the function: as above if it is a symbol of a recording.
FunctionTotals listedTotals(const ProfileIndex &index, FunctionId function);

struct Group {
  std::string name;
  /// A library's path, or a thread's id.
  std::string detail;
  uint64_t self = 0;
  /// Of a thread, if the recording tells. It points into the index.
  const ThreadLife *life = nullptr;
};
/// These are for a recording, and throw if it does not tell. The hottest comes first.
std::vector<Group> hottestLibraries(const ProfileIndex &index);
std::vector<Group> hottestThreads(const ProfileIndex &index);

} // namespace heatlens
