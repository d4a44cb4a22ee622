#pragma once

#include "indexer/binary/debug_files.h"
#include "indexer/binary/machine_code.h"

namespace heatlens {

/// What workers read of a binary's code.

/// Ordered by address.
std::vector<FunctionSymbol> listFunctionSymbols(const Build &build);
/// The functions of one DWARF unit, or with `none` the one at `address`, without lines.
UnitCode listCode(const Build &build, uint32_t unit, uint64_t address = 0);

} // namespace heatlens
