#pragma once

#include "present/problems.h"
#include "present/words.h"
#include "providers/hotness/hottest.h"

/// The JSON that the command line and the server have in common.
namespace heatlens {

void to_json(Json &json, const Problem &problem);
void to_json(Json &json, const Choice &choice);

/// `name` and `displayName`, and `shorterNames` if it has any.
Json namesJson(const ProfileIndex &index, FunctionId function);
Json costJson(const ProfileIndex &index, const FunctionCost &cost);
Json samplerJson(Sampler sampler);
Json summaryJson(const ProfileIndex &index);
/// A calling context as the protocol has it.
Json framesJson(const ProfileIndex &index, llvm::ArrayRef<Frame> frames);
/// The `pin` of a folder's status.
Json pinJson(const ProfileIndex &index, const Pin &pin);
/// "main › trace › intersect".
std::string labelOf(const Pin &pin, const ProfileIndex &index);

/// Names may hold any bytes, and JSON may not.
std::string serialize(const Json &json, int indent = -1);

} // namespace heatlens
