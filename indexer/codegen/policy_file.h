#pragma once

#include "indexer/codegen/allocation.h"

#include <llvm/ADT/ArrayRef.h>

// Users keep these files beside their source. docs/tuning.md has the format.

namespace heatlens {

std::vector<FunctionPolicy> readPolicyFile(const std::string &path);
std::string policyFileText(llvm::ArrayRef<FunctionPolicy> policies);

} // namespace heatlens
