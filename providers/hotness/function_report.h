#pragma once

#include "providers/contexts/calls.h"
#include "providers/contexts/contexts.h"

namespace heatlens {

/// Finds functions by their linkage name or MD5, or else by the name that people use. The hottest
/// comes first.
std::vector<FunctionId> functionsNamed(const ProfileIndex &index, llvm::StringRef name,
                                       const Progress &progress);
/// Also takes a part of a name. Throws if it fits none or several.
FunctionId functionNamed(const ProfileIndex &index, llvm::StringRef name, const Progress &progress);

/// What the profile alone says of a function.
struct FunctionReport {
  struct Offset {
    uint64_t count = 0;
    std::vector<Neighbour> callees;
  };
  /// By line offset, or by probe id.
  std::map<uint32_t, Offset> offsets;
  ContextTally contexts;
  /// The costliest comes first.
  std::vector<Neighbour> callers;
  std::vector<Neighbour> callees;
};

FunctionReport reportFunction(const Snapshot &snapshot, FunctionId function, size_t contextLimit,
                              const Progress &progress);

} // namespace heatlens
