#pragma once

#include "indexer/counting/callgrind_file.h"
#include "indexer/recording/stacks/stacks.h"
#include "indexer/support/files.h"
#include "indexer/support/progress.h"

namespace heatlens {

void addCallgrindFile(const InputFile &file, CallgrindCounts &counts, const Progress &progress);

/// Callgrind knows each function's callers, but no stacks. So every stack has one address.
void readCallgrind(const InputFile &file, const RecordingOptions &options, StackSet &set,
                   const Progress &progress);

} // namespace heatlens
