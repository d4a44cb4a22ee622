#pragma once

#include "indexer/recording/stacks.h"
#include "indexer/support/progress.h"

namespace heatlens {

/// The module's file if it still has the recorded build id, or else the copy that perf kept, or "".
std::string findRecordedBuild(const RecordedModule &module);

/// Finds the file of each module, and gives frames to the addresses in it. A file of another build
/// is refused. `name` is the recording's, for messages.
void resolveAddresses(const std::string &name, const RecordingOptions &options, StackSet &set,
                      const Progress &progress);

} // namespace heatlens
