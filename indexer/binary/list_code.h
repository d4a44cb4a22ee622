#pragma once

#include "indexer/binary/debug_info.h"
#include "indexer/binary/machine_code.h"

namespace heatlens {

/// What workers read of a binary's code.

/// Ordered by address.
std::vector<FunctionSymbol> listFunctionSymbols(const DebugInfo &debug);
/// The functions of one DWARF unit, or with `none` the one at `address`, without lines.
UnitCode listCode(const DebugInfo &debug, uint32_t unit, uint64_t address = 0);

} // namespace heatlens
