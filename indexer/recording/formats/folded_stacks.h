#pragma once

#include "indexer/recording/stacks/stacks.h"
#include "indexer/support/files.h"
#include "indexer/support/progress.h"

/// The input of flame graphs: on each line a stack from its root, and a count. "main;draw 70".
namespace heatlens {

bool looksLikeFoldedStacks(llvm::StringRef start);

void readFoldedStacks(const InputFile &file, const RecordingOptions &options, StackSet &set,
                      const Progress &progress);

} // namespace heatlens
