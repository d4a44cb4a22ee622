#pragma once

#include "indexer/index/profile_index.h"

namespace heatlens {

/// A problem that names the first few of `functions`, and has their number as its first figure.
Problem problemOfFunctions(Problem::Severity severity, Problem::Code code,
                           const ProfileIndex &index, llvm::ArrayRef<FunctionId> functions);

} // namespace heatlens
