#pragma once

#include "indexer/index/profile_index.h"
#include "indexer/source/unit_map.h"

namespace heatlens {

/// An inlined instruction with no line of its own gets the line before it, which is a caller's, and
/// profiles keep that as an offset into the inlined function. A binary shows where that happened.
/// Without one, this adds a spot for each offset that is outside its function and on a caller's
/// line.
void addStraySpots(const ProfileIndex &index, UnitMap &unit);

} // namespace heatlens
