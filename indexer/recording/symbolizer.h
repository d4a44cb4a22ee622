#pragma once

#include "indexer/binary/debug_files.h"
#include "indexer/recording/stacks.h"

namespace heatlens {

struct Symbolized {
  std::vector<SourceFile> files;
  std::vector<StackAddress> addresses;
  /// Why lines may be missing.
  std::string error;
};

/// Only for a worker. Gives the addresses their frames, whose files are those of the result.
/// It reads the units of the `likely` ones before it asks for them.
Symbolized symbolize(const Build &build, const std::vector<StackAddress> &likely,
                     llvm::function_ref<std::vector<StackAddress>()> awaitAddresses);

} // namespace heatlens
