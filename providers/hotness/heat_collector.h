#pragma once

#include "providers/hotness/file_heat.h"

namespace heatlens {

/// Fills the lines and functions of `heat` from its snapshot and its file. Returns the library
/// functions whose cost they take.
std::vector<FunctionId> collectHeat(FileHeat &heat, const Progress &progress);

} // namespace heatlens
