#pragma once

#include "providers/evictions/file_evictions.h"

/// Why a value went to the stack.
namespace heatlens {

/// An eviction and one of its victims.
struct Loss {
  const Eviction *eviction = nullptr;
  const LiveRange *victim = nullptr;
};
/// The eviction that sent a spill's value to the stack. Null members if it was never evicted.
Loss lossBehind(const FunctionAllocation &function, const Spill &spill);

/// The calls that a spill's value lives across, if all are cold and registers would otherwise do.
std::vector<uint32_t> coldCallsBehind(const FileEvictions &file, const FunctionEvictions &function,
                                      uint32_t spill);

} // namespace heatlens
