#pragma once

#include "indexer/recording/stacks/stacks.h"

namespace heatlens {

bool handlesPageFaults(llvm::StringRef kernelFunction);

/// For each function with lines that is on a stack. The addresses have their frames.
std::vector<SymbolEvidence> evidenceOf(const StackSet &set);

} // namespace heatlens
