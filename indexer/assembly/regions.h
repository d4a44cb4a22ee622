#pragma once

#include "indexer/binary/machine_code.h"

namespace heatlens {

/// Gives the functions the regions that LLVM-MCA-BEGIN and LLVM-MCA-END mark in `lines`.
void addRegions(llvm::ArrayRef<llvm::StringRef> lines, std::vector<FunctionCode> &functions);

} // namespace heatlens
