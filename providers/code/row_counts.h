#pragma once

#include "providers/code/file_code.h"

namespace heatlens {

/// Empty where the profile does not tell.
using Count = std::optional<uint64_t>;

/// What the profile says of each row of a function's line table, in each inlined copy.
struct RowCounts {
  std::function<Count(const CodeRow &)> of;
  /// In the profiled binary no instruction ran more often than the count of its row says.
  bool areUpperBounds = false;
};

/// The result refers to `file` and `function`.
RowCounts countRows(const FileCode &file, const LoadedCode &unit, const FunctionCode &function,
                    const Progress &progress);

} // namespace heatlens
