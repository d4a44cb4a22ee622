#pragma once

#include "indexer/recording/stacks/stacks.h"
#include "indexer/support/files.h"

namespace heatlens {

/// `start` is the first bytes of a file, which may be compressed with gzip.
bool looksLikePprof(llvm::StringRef start);

void readPprof(const InputFile &file, const RecordingOptions &options, StackSet &set);

} // namespace heatlens
