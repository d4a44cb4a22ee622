#pragma once

#include "indexer/support/files.h"
#include "indexer/support/progress.h"

namespace heatlens {

/// Reads a file of any size in pieces. Lines come without their endings, numbered from 1.
void forEachLine(const InputFile &file, const Progress &progress,
                 llvm::function_ref<void(llvm::StringRef line, uint64_t number)> visit);

} // namespace heatlens
