#pragma once

#include "providers/hotness/file_heat.h"
#include "providers/hotness/temperature.h"

namespace heatlens {

/// "9.1% self · 12.4% with calls", or "with inlined code" where the profile knows no more.
std::string sharesOf(const FunctionTotals &totals, const ProfileInfo &info);

/// A function's shares, its contexts, and any doubt about them.
std::string captionOf(const FunctionHeat &function, const Snapshot &snapshot);
/// The end of that line, or "".
const char *doubtsOf(const FunctionHeat &function);

/// Cold code stays quiet, unless a pin has asked for it.
bool deservesLens(const FunctionHeat &function, const Snapshot &snapshot);
/// As much of the caption as leaves room for " | instruction table" in 80 columns. `change` comes
/// first, and may be empty.
std::string lensOf(const FunctionHeat &function, const Snapshot &snapshot, llvm::StringRef change);

/// "ok", "stale" or "ambiguous".
const char *nameOf(FunctionHeat::State state);
/// "cold", "warm" or "hot".
const char *nameOf(Temperature temperature);

} // namespace heatlens
