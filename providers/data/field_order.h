#pragma once

#include "indexer/edits/reorder_fields.h"
#include "providers/data/data_heat.h"

namespace heatlens {

/// Whether another order of its fields may touch fewer cache lines, going by its layout alone.
bool mayGainByOrder(const StructHeat &heat);

using FieldOrder = ReorderFields::Result;
/// It parses every file of the project that includes the struct's, as they are on disk.
FieldOrder proposeFieldOrder(const StructHeat &heat, Inputs &inputs, const Progress &progress);

} // namespace heatlens
