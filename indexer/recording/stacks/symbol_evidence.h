#pragma once

#include "indexer/recording/stacks/stacks.h"

namespace heatlens {

/// Keeps a few of each address, from all parts of the run.
void addRegisterSample(uint32_t address, std::vector<uint64_t> values, StackSet &set);

/// For the functions that have lines. The addresses must have their frames.
std::vector<SymbolEvidence> evidenceOf(const StackSet &set);

} // namespace heatlens
