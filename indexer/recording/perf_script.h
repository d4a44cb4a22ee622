#pragma once

#include "indexer/recording/stacks.h"
#include "indexer/support/files.h"
#include "indexer/support/progress.h"

namespace heatlens {

bool looksLikePerfScript(llvm::StringRef start);

/// Reads what `perf script` prints, with its default fields or with those that heatlens asks for.
/// While perf still writes the file, `waitForMore` returns true.
void readPerfScript(const InputFile &file, const RecordingOptions &options, StackSet &set,
                    const Progress &progress, llvm::function_ref<bool()> waitForMore = {});

} // namespace heatlens
