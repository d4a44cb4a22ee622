#pragma once

#include "indexer/binary/machine_code.h"

namespace heatlens {

/// What workers read of a binary's code.

/// Ordered by address.
std::vector<FunctionSymbol> listFunctionSymbols(const std::string &binaryPath);
/// The functions of one DWARF unit, or with `none` the one at `address`, without lines.
UnitCode listCode(const std::string &binaryPath, uint32_t unit, uint64_t address = 0);

} // namespace heatlens
