#pragma once

#include "providers/hotness/file_heat.h"

namespace heatlens {

/// "9.1% self · 12.4% with calls", or "with inlined code" where the profile knows no more.
std::string sharesOf(const FunctionTotals &totals, const ProfileInfo &info);

/// The line above a function: its shares, its contexts, and any doubt about them.
std::string captionOf(const FunctionHeat &function, const Snapshot &snapshot);
/// The end of that line, or "".
const char *doubtsOf(const FunctionHeat &function);

} // namespace heatlens
