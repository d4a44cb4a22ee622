#pragma once

#include "present/json.h"
#include "queries/calls.h"

namespace heatlens {

/// Throws if the profile has no function of this linkage name.
FunctionId functionOf(const ProfileIndex &index, const std::string &name);
/// Reads the argument of heatlens.pinContext.
Pin pinOf(const ProfileIndex &index, const Json &argument);

} // namespace heatlens
