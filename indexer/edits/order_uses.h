#pragma once

#include "indexer/edits/parsed_unit.h"
#include "indexer/edits/reorder_fields.h"

namespace heatlens {

/// Finds the code that depends on the order of a struct's fields. `ranks` has each field's new
/// position. Initialisers that can be put in that order are added to `replacements`.
OrderObstacle findOrderUses(const ParsedUnit &unit, const clang::RecordDecl &record,
                            llvm::ArrayRef<size_t> ranks, std::vector<Replacement> &replacements);

} // namespace heatlens
