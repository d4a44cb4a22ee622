#pragma once

#include "present/json.h"
#include "present/page.h"
#include "queries/fields.h"

namespace heatlens {

/// Why a struct's fields stay where they are, as a sentence.
std::string explain(const OrderObstacle &obstacle, const std::string &folder);
/// What the new order changes, and what it assumes.
std::string describe(const FieldOrder &order);

/// Each line in the tone of its change.
Page pageOfPatch(llvm::StringRef patch);
Page pageOf(const OrderAnswer &answer, const std::string &folder);
Json jsonOf(const OrderAnswer &answer);

} // namespace heatlens
