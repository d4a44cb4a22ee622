#pragma once

#include "indexer/recording/build_finder.h"
#include "indexer/support/files.h"

namespace heatlens::perf {

/// Reads a perf.data in one pass. `onSamples` is called a few times while they are still arriving.
void readPerfData(const InputFile &file, const RecordingOptions &options, BuildFinder &builds,
                  StackSet &set, const Progress &progress,
                  llvm::function_ref<void()> onSamples = {});

/// Whether it can be read to its end, and has no sample. It stops at the first.
bool isSurelyEmpty(const InputFile &file);

} // namespace heatlens::perf
