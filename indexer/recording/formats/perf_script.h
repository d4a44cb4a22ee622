#pragma once

#include "indexer/recording/stacks/stacks.h"
#include "indexer/support/files.h"
#include "indexer/support/progress.h"

namespace heatlens {

bool looksLikePerfScript(llvm::StringRef start);

/// Reads what any version of `perf script` prints.
void readPerfScript(const InputFile &file, const RecordingOptions &options, StackSet &set,
                    const Progress &progress);

} // namespace heatlens
