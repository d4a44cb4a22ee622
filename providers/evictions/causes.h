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

/// "19 values are live and 15 general registers exist".
std::string describePressure(const Pressure &pressure);

/// The calls that a spill's value lives across, if all are cold and registers would otherwise do.
std::vector<uint32_t> coldCallsBehind(const FileEvictions &file, const FunctionEvictions &function,
                                      uint32_t spill);
/// "the call to fail (line 12)".
std::string describeCalls(const FunctionEvictions &function, llvm::ArrayRef<uint32_t> calls);

} // namespace heatlens
