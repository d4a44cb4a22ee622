#pragma once

#include "providers/contexts/pin.h"
#include "providers/json.h"

namespace heatlens {

/// Calling contexts as the protocol has them.

Json framesJson(const ProfileIndex &index, llvm::ArrayRef<Frame> frames);
/// Throws if the profile has no function of this linkage name.
FunctionId functionOf(const ProfileIndex &index, const std::string &name);
/// Reads the argument of heatlens.pinContext.
Pin pinOf(const ProfileIndex &index, const Json &argument);
/// The `pin` of a folder's status.
Json pinJson(const ProfileIndex &index, const Pin &pin);

} // namespace heatlens
