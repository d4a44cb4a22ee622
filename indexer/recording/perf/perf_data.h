#pragma once

#include "indexer/recording/symbols/build_finder.h"
#include "indexer/recording/waits/wait_log.h"
#include "indexer/support/files.h"

namespace heatlens::perf {

/// Reads a perf.data in one pass. `onSamples` is called a few times while they are still arriving.
void readPerfData(const InputFile &file, const RecordingOptions &options, BuildFinder &builds,
                  StackSet &set, WaitLog &waits, const Progress &progress,
                  llvm::function_ref<void()> onSamples = {});

} // namespace heatlens::perf
