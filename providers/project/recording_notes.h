#pragma once

#include "indexer/profile/profile_index.h"

namespace heatlens {

/// What limits the worth of a perf recording as a whole: too few samples, a program that mostly
/// waited, or one that crashed.
std::vector<Problem> notesOnRecording(const ProfileIndex &index);

/// `ending` follows "the program".
void noteCrash(const ProfileIndex &index, const std::string &ending);
std::optional<std::string> crashOf(const ProfileIndex &index);

} // namespace heatlens
