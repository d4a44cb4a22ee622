#pragma once

#include "present/words.h"
#include "providers/evictions/file_evictions.h"

/// How the values, places and calls of a register allocation read.
namespace heatlens {

/// "line 12", or "vec3.h:16".
Words where(const SourceSpot &spot);
Words where(const FunctionEvictions &function, uint32_t place);

/// "kernel[3]", or for a temporary its source expression, or else its position.
std::string shortLabel(const ValueName &name);
/// The same as code, with what kind of value it is and the function that it came from.
Words labelOf(const FunctionEvictions &function, uint32_t value);

/// A function's name, as code.
Words nameAsCode(const std::string &linkageName);
/// "the call to fail (line 12)".
Words describeCalls(const FunctionEvictions &function, llvm::ArrayRef<uint32_t> calls);
/// "19 values are live and 15 general registers exist".
std::string describePressure(const Pressure &pressure);

/// "about 3.1%" for the hedge "about ". "<0.1%" needs none.
std::string roughPercent(double share, llvm::StringRef hedge);

} // namespace heatlens
