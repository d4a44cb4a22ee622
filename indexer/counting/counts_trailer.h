#pragma once

#include "indexer/profile/exact_counts.h"
#include "indexer/support/files.h"

// The counts of `record --counts`, as the Trailer of its perf.data.

namespace heatlens {

/// `name` is for messages.
void appendCounts(const std::string &recording, const std::string &name, const ExactCounts &counts);
/// Empty if the file has none.
ExactCounts readAppendedCounts(const InputFile &recording);

} // namespace heatlens
