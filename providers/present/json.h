#pragma once

#include "providers/contexts/preview.h"
#include "providers/hotness/hottest.h"

#include <nlohmann/json.hpp>

/// The JSON that the command line and the server have in common.
namespace heatlens {

using Json = nlohmann::json;

const char *nameOf(Problem::Severity severity);
void to_json(Json &json, const Problem &problem);
void to_json(Json &json, const Outcome &outcome);
void to_json(Json &json, const Choice &choice);

/// `name` and `displayName`.
Json namesJson(const ProfileIndex &index, FunctionId function);
Json costJson(const ProfileIndex &index, const FunctionCost &cost);
Json samplerJson(Sampler sampler);
Json summaryJson(const ProfileIndex &index);
/// A calling context as the protocol has it.
Json framesJson(const ProfileIndex &index, llvm::ArrayRef<Frame> frames);
/// The `pin` of a folder's status.
Json pinJson(const ProfileIndex &index, const Pin &pin);

/// `outcomes` start with those of plansToCompare().
Json previewJson(uint64_t threshold, llvm::ArrayRef<Outcome> outcomes);

/// Names may hold any bytes, and JSON may not.
std::string serialize(const Json &json, int indent = -1);

} // namespace heatlens
