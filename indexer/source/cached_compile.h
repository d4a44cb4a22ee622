#pragma once

#include "indexer/support/bytes.h"
#include "indexer/support/progress.h"

#include <optional>
#include <vector>

namespace heatlens {

/// Keeps what a worker made of source files for as long as those have the same content.

/// For the worker. Without `inputs`, the result is not kept: after an error, the fix may be a file
/// that does not exist yet.
void writeCompileResult(const std::vector<std::string> &inputs, llvm::StringRef result,
                        ByteWriter &out);

struct CompileResult {
  std::string bytes;
  /// Equal for equal inputs.
  uint64_t identity = 0;
};

/// Runs the job unless the cache entry has its result. An empty `entry` keeps nothing.
CompileResult runCompileJob(const std::string &entry, const std::vector<std::string> &job,
                            const Progress &progress);

} // namespace heatlens
