#pragma once

#include "indexer/support/descriptor.h"

#include <linux/perf_event.h>

namespace heatlens {

/// Holds none if the kernel refuses, and errno says why. `cpu` may be -1 for all.
Descriptor openEvent(perf_event_attr attribute, pid_t thread, int cpu);

/// A clock of the CPU time in user code. Anyone who may use perf_event at all may open it.
perf_event_attr userClockEvent();

/// Why this user may not use perf_event here, and what would allow it. Empty if they may.
std::string refusalOfEvents();

} // namespace heatlens
