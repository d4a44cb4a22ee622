#include "lsp/workspace/frames.h"

#include "indexer/names/names.h"
#include "indexer/profile/limits.h"
#include "lsp/client/protocol.h"
#include "present/wording.h"

namespace heatlens {

FunctionId functionOf(const ProfileIndex &index, const std::string &name) {
  const std::optional<FunctionId> function = index.find(guidOf(name));
  if (!function)
    fail("the profile has no function '{0}'", name);
  return *function;
}

Pin pinOf(const ProfileIndex &index, const Json &argument) {
  const Json &frames = argument.at("frames");
  if (!frames.is_array() || frames.empty() || frames.size() > limits::contextDepth)
    fail("'frames' must be a list of 1 to {0:N} frames", limits::contextDepth);
  Pin pin = {.isWhole = valueOr(argument, "whole", false)};
  for (const Json &frame : frames) {
    pin.steps.push_back({functionOf(index, frame.at("name"))});
    if (const auto offset = optionalNumber(frame, "offset"))
      pin.steps.back().callSite = {uint32_t(*offset),
                                   uint32_t(optionalNumber(frame, "discriminator").value_or(0))};
  }
  return pin;
}

} // namespace heatlens
