// The allocations of `record --allocations`, as the Trailer of its perf.data.
#pragma once

#include "indexer/recording/stacks/stacks.h"
#include "indexer/support/files.h"

namespace heatlens {

/// The library that counts them, under the folder of an installation.
constexpr llvm::StringLiteral allocationLibrary = "lib/heatlens/heatlens-allocations.so";

/// `name` is for messages.
void appendAllocations(const std::string &recording, const std::string &name,
                       const AllocationLog &log);

/// Adds those that the file has to its samples, and takes the time of counting them out of those.
void readAppendedAllocations(const InputFile &recording, const RecordingOptions &options,
                             StackSet &set);

} // namespace heatlens
