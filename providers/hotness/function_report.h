#pragma once

#include "providers/contexts/calls.h"
#include "providers/contexts/contexts.h"

namespace heatlens {

/// Finds a function by its linkage name or MD5, or else by the name that people use. Throws if that
/// fits none or several.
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
};

FunctionReport reportFunction(const Snapshot &snapshot, FunctionId function, size_t contextLimit,
                              const Progress &progress);

} // namespace heatlens
