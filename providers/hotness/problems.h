#pragma once

#include "indexer/profile/profile_index.h"

/// The wording of what both a file's heat and `doctor` can find. `functions` is not empty.
namespace heatlens {

Problem staleProblem(const ProfileIndex &index, llvm::ArrayRef<FunctionId> functions);
Problem ambiguityProblem(const ProfileIndex &index, llvm::ArrayRef<FunctionId> functions);

/// "parse, emit, scan and 4 more".
std::string listOfNames(const ProfileIndex &index, llvm::ArrayRef<FunctionId> functions);

} // namespace heatlens
