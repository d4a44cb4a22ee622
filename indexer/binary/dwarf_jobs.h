#pragma once

#include "indexer/binary/debug_files.h"
#include "indexer/source/route.h"

/// What workers read from a binary. Each job writes one entry for each unit, in order.
namespace heatlens {

/// The files that each unit's line table lists, as a UnitMap without definitions.
void listDwarfFiles(const Build &build, ByteWriter &out);
/// A count, then the GUIDs of the functions that the unit defines, with and without suffixes.
void listDwarfFunctions(const Build &build, ByteWriter &out);
/// A UnitMap as a sized string, with spots for probes or for line offsets.
void mapDwarfUnits(const Build &build, llvm::ArrayRef<UnitId> units, bool probes, ByteWriter &out);

} // namespace heatlens
