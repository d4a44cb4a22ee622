#pragma once

#include "indexer/profile/exact_counts.h"
#include "indexer/support/files.h"

// `record --counts` puts its counts after the end of the perf.data, where perf does not look. So
// they travel with the samples that they belong to.

namespace heatlens {

/// `name` is for messages.
void appendCounts(const std::string &recording, const std::string &name, const ExactCounts &counts);
/// Empty if the file has none.
ExactCounts readAppendedCounts(const InputFile &recording);

} // namespace heatlens
