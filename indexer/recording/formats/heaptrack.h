#pragma once

#include "indexer/recording/stacks/stacks.h"
#include "indexer/support/files.h"
#include "indexer/support/progress.h"

namespace heatlens {

/// Packed by gzip or zstd, or not at all.
bool looksLikeHeaptrack(llvm::StringRef start);

/// Fills the set's allocations, and no samples.
void readHeaptrack(const InputFile &file, StackSet &set, const Progress &progress);

} // namespace heatlens
