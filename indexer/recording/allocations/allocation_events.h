// From the allocations of a StackSet to what its index shows, whichever file they came from.
#pragma once

#include "indexer/recording/stacks/stacks.h"

namespace heatlens {

/// The metric, if this names one of the two events of allocations.
std::optional<Metric> allocationEvent(llvm::StringRef name);

/// Makes that the set's event, in place of its samples.
void weighByAllocations(const Metric &metric, StackSet &set);

/// Once its addresses have their frames: lists the two events, and fills Allocations::sites.
void summarizeAllocations(StackSet &set);

} // namespace heatlens
