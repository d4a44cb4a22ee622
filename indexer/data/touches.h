#pragma once

#include "indexer/data/machine_state.h"
#include "indexer/profile/recording.h"

namespace heatlens {

/// The addresses of one instruction's accesses, from the samples near it. A sample's registers give
/// one if the code between the two leaves those of the address alone.
std::vector<Touch> touchesOf(const McTarget &target, llvm::ArrayRef<Instruction> code,
                             uint32_t access, llvm::ArrayRef<RegisterSample> samples);

} // namespace heatlens
