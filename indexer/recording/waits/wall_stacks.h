#pragma once

#include "indexer/recording/waits/wait_places.h"

namespace heatlens {

/// Replaces the set's weights by those of wall time, which add up to the chosen threads' lives.
///
/// Time in the queue has no stack of its own. After a wait it goes under the thread's waits, and
/// otherwise under its samples.
void weighByWallTime(const WaitLog &log, WaitPlaces &places, StackSet &set);

} // namespace heatlens
