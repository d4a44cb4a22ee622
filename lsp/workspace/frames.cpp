#include "lsp/workspace/frames.h"

#include "indexer/profile/limits.h"
#include "indexer/profile/names.h"
#include "lsp/protocol.h"
#include "providers/wording.h"

namespace heatlens {
namespace {

Json frameJson(const ProfileIndex &index, FunctionId function, std::optional<Location> callSite) {
  Json frame = namesJson(index, function);
  if (callSite)
    frame.update({{"offset", callSite->offset}, {"discriminator", callSite->discriminator}});
  return frame;
}

} // namespace

Json framesJson(const ProfileIndex &index, llvm::ArrayRef<Frame> frames) {
  Json json = Json::array();
  for (const Frame &frame : frames)
    json.push_back(
        frameJson(index, frame.function,
                  &frame == &frames.back() ? std::nullopt : std::optional(frame.callSite)));
  return json;
}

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

Json pinJson(const ProfileIndex &index, const Pin &pin) {
  Json frames = Json::array();
  Context context;
  for (const Pin::Step &step : pin.steps) {
    frames.push_back(frameJson(index, step.function, step.callSite));
    context.frames.push_back({step.function});
  }
  return {{"frames", std::move(frames)}, {"label", joinSteps(abbreviate(index, context, 0))}};
}

} // namespace heatlens
