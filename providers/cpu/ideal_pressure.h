#pragma once

#include <llvm/MC/MCSubtargetInfo.h>

#include <vector>

namespace heatlens {

/// What a perfect scheduler would put on each resource, by its index in the model. It fills a
/// group's idlest units first, where the instruction table spreads a group's cycles evenly.
std::vector<float> idealPressure(const llvm::MCSubtargetInfo &cpu,
                                 const llvm::MCSchedClassDesc &schedulingClass);

} // namespace heatlens
