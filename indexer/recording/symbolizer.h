#pragma once

#include "indexer/recording/stacks.h"

namespace heatlens {

struct Symbolized {
  std::vector<SourceFile> files;
  std::vector<StackAddress> addresses;
  bool hasLines = false;
  /// Why lines may be missing.
  std::string error;
};

/// Only for a worker. Gives the addresses their frames, whose files are those of the result.
Symbolized symbolize(const std::string &binaryPath, std::vector<StackAddress> addresses);

} // namespace heatlens
