#pragma once

#include "providers/contexts/instances.h"

#include <set>

namespace heatlens {

/// A caller or a callee, with all its calls summed.
struct Neighbour {
  FunctionId function = none;
  uint64_t samples = 0; ///< 0 where the profile only counts the calls.
  uint64_t calls = 0;
  bool isInlined = false;
  /// The offsets of the calls, in the caller.
  std::set<uint32_t> offsets;
  /// As a caller, it runs under the function too. Other callers have those samples as well.
  bool isRecursive = false;
};

/// Adds to the entry of `other.function`.
void addNeighbour(std::vector<Neighbour> &neighbours, const Neighbour &other);
void sortHottestFirst(std::vector<Neighbour> &neighbours);

// `chain` runs from caller to callee, and is not empty. Only contexts that hold all of it count.
// A profile without full contexts forgets the callers at each real call, so there only the part of
// the chain that it knows counts.

std::vector<Neighbour> callersOf(const Snapshot &snapshot, llvm::ArrayRef<FunctionId> chain,
                                 const Progress &progress);
/// Without full contexts, finding real calls means reading the whole profile. This leaves them out
/// if that would take long.
std::vector<Neighbour> quickCallersOf(const Snapshot &snapshot, FunctionId function,
                                      const Progress &progress);
std::vector<Neighbour> calleesOf(const Snapshot &snapshot, llvm::ArrayRef<FunctionId> chain,
                                 const Progress &progress);

} // namespace heatlens
