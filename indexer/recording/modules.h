#pragma once

#include "indexer/recording/stacks.h"
#include "indexer/recording/symbolizer_process.h"
#include "indexer/support/progress.h"

namespace heatlens {

/// The module's file if it still has the recorded build id, or else the copy that perf kept, or "".
std::string findRecordedBuild(const RecordedModule &module);

/// Starts on the modules that the samples so far are in, while the rest are decoded.
void startSymbolizers(const StackSet &set, SymbolizerProcesses &started);

/// Finds the file of each module, and gives frames to the addresses in it. A file of another build
/// is refused. `name` is the recording's, for messages.
void resolveAddresses(const std::string &name, const RecordingOptions &options, StackSet &set,
                      SymbolizerProcesses &started, const Progress &progress);

} // namespace heatlens
