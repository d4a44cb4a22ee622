#pragma once

#include "indexer/recording/perf/header.h"
#include "indexer/support/progress.h"

namespace heatlens::perf {

/// Reads a recording once, and visits the kernel's records so that no sample passes a mapping, a
/// fork or an exec of another time. perf's own records go to `header`. Returns false if the
/// records end in the middle of one.
bool forEachRecord(const InputFile &file, Header &header, const Progress &progress,
                   llvm::function_ref<void(const Record &)> visit);

} // namespace heatlens::perf
