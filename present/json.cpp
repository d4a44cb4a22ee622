#include "present/json.h"

#include "present/captions.h"
#include "present/wording.h"
#include "providers/hotness/temperature.h"

namespace heatlens {
namespace {

Json countsJson(const ExactCounts &counts) {
  if (counts.empty() && counts.simulated.empty())
    return nullptr;
  return {
      {"engine", counts.empty() ? Json() : Json(nameOf(counts.engine))},
      {"simulated", !counts.simulated.empty()},
      {"sameWork", !counts.isOtherWork},
      {"gigahertz", counts.cyclesPerNanosecond > 0 ? Json(counts.cyclesPerNanosecond) : Json()}};
}

Json frameJson(const ProfileIndex &index, FunctionId function, std::optional<Location> callSite) {
  Json frame = namesJson(index, function);
  if (callSite)
    frame.update({{"offset", callSite->offset}, {"discriminator", callSite->discriminator}});
  return frame;
}

} // namespace

void to_json(Json &json, const Problem &problem) {
  const Explanation explanation = explain(problem);
  json = {{"severity", nameOf(problem.severity)},
          {"message", explanation.message},
          {"fix", explanation.fix}};
}

void to_json(Json &json, const Choice &choice) {
  json = {{"path", choice.path.empty() ? Json() : Json(choice.path)}, {"origin", originOf(choice)}};
}

Json namesJson(const ProfileIndex &index, FunctionId function) {
  const std::string shown = displayName(index, function);
  Json json = {{"name", index.name(function)}, {"displayName", shown}};
  if (std::vector<std::string> shorter = shorterNames(shown); !shorter.empty())
    json["shorterNames"] = std::move(shorter);
  return json;
}

Json costJson(const ProfileIndex &index, const FunctionCost &cost) {
  Json json = namesJson(index, cost.function);
  for (const auto &[key, samples] : {std::pair<std::string, uint64_t>("self", cost.totals.self),
                                     {"total", cost.totals.total},
                                     {"inclusive", cost.totals.inclusive}}) {
    json[key] = samples;
    json[key + "Share"] = index.info().shareOf(samples);
    json[key + "Label"] = percent(index.info().shareOf(samples));
  }
  return json;
}

Json samplerJson(Sampler sampler) {
  return sampler == Sampler::PerfEvent   ? Json("perf_event")
         : sampler == Sampler::Timer     ? Json("timer")
         : sampler == Sampler::Interrupt ? Json("interrupt")
                                         : Json();
}

Json summaryJson(const ProfileIndex &index) {
  const ProfileInfo &info = index.info();
  return {{"description", describe(info)},
          {"contextSensitive", info.has(ProfileInfo::ContextSensitive)},
          {"probeBased", info.has(ProfileInfo::ProbeBased)},
          {"functions", info.summary.functions},
          {"contexts", info.records},
          {"totalSamples", info.totalSamples},
          {"meaning", meaningOfCounts(info.metric)},
          {"unit", unitOf(info.metric)},
          {"runs", index.recording().runs},
          {"counts", countsJson(index.recording().counted)},
          {"sampler", samplerJson(index.recording().sampler)},
          {"notSampled", index.recording().notSampled},
          {"event", info.metric.name},
          {"events", index.recording().events},
          {"hotThreshold", thresholdOf(firstHotLevel, info)},
          {"coldThreshold", info.summary.coldThreshold()}};
}

Json framesJson(const ProfileIndex &index, llvm::ArrayRef<Frame> frames) {
  Json json = Json::array();
  for (const Frame &frame : frames)
    json.push_back(
        frameJson(index, frame.function,
                  &frame == &frames.back() ? std::nullopt : std::optional(frame.callSite)));
  return json;
}

Json pinJson(const ProfileIndex &index, const Pin &pin) {
  Json frames = Json::array();
  for (const Pin::Step &step : pin.steps)
    frames.push_back(frameJson(index, step.function, step.callSite));
  return {{"frames", std::move(frames)}, {"label", labelOf(pin, index)}};
}

std::string labelOf(const Pin &pin, const ProfileIndex &index) {
  Context context;
  for (const Pin::Step &step : pin.steps)
    context.frames.push_back({step.function});
  return joinSteps(abbreviate(index, context, 0));
}

std::string serialize(const Json &json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace heatlens
