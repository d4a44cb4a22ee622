#pragma once

#include "indexer/index/profile_index.h"

namespace heatlens {

/// What limits the worth of a perf recording as a whole: too few samples, a program that mostly
/// waited, or one that crashed.
std::vector<Problem> notesOnRecording(const ProfileIndex &index);

/// Empty unless the recorded program crashed.
std::optional<Problem> crashOf(const ProfileIndex &index);

} // namespace heatlens
