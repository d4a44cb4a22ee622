#include "providers/present/json.h"

#include "providers/hotness/temperature.h"
#include "providers/present/captions.h"
#include "providers/present/wording.h"

namespace heatlens {
namespace {

Json countsJson(const ExactCounts &counts) {
  if (counts.empty())
    return nullptr;
  return {
      {"engine", counts.engine},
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

const char *nameOf(Problem::Severity severity) {
  return std::array{"error", "warning", "info"}[size_t(severity)];
}

void to_json(Json &json, const Problem &problem) {
  json = {
      {"severity", nameOf(problem.severity)}, {"message", problem.message}, {"fix", problem.fix}};
}

void to_json(Json &json, const Outcome &outcome) {
  json = {{"contexts", outcome.contexts},
          {"bytes", outcome.bytes},
          {"depthHistogram", outcome.depthHistogram},
          {"movedShare", outcome.movedShare},
          {"droppedShare", outcome.droppedShare},
          {"bytesLabel", byteSize(outcome.bytes)},
          {"movedLabel", percent(outcome.movedShare)},
          {"droppedLabel", percent(outcome.droppedShare)},
          {"weightedDepth", outcome.weightedDepth}};
}

void to_json(Json &json, const Choice &choice) {
  json = {{"path", choice.path.empty() ? Json() : Json(choice.path)}, {"origin", choice.origin}};
}

Json namesJson(const ProfileIndex &index, FunctionId function) {
  return {{"name", index.name(function)}, {"displayName", displayName(index, function)}};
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
  return {{"description", info.description()},
          {"contextSensitive", info.has(ProfileInfo::ContextSensitive)},
          {"probeBased", info.has(ProfileInfo::ProbeBased)},
          {"functions", info.summary.functions},
          {"contexts", info.records},
          {"totalSamples", info.totalSamples},
          {"meaning", meaningOfCounts(info)},
          {"unit", info.has(ProfileInfo::Time) ? "ns" : "count"},
          {"runs", index.recording().runs},
          {"counts", countsJson(index.recording().counted)},
          {"sampler", samplerJson(index.recording().sampler)},
          {"notSampled", index.recording().notSampled},
          {"event", info.event},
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
  Context context;
  for (const Pin::Step &step : pin.steps) {
    frames.push_back(frameJson(index, step.function, step.callSite));
    context.frames.push_back({step.function});
  }
  return {{"frames", std::move(frames)}, {"label", joinSteps(abbreviate(index, context, 0))}};
}

Json previewJson(uint64_t threshold, llvm::ArrayRef<Outcome> outcomes) {
  Json depths = Json::array();
  for (uint32_t depth = 1; depth <= previewedDepths; ++depth) {
    depths.push_back(outcomes[depth]);
    depths.back()["depth"] = depth;
  }
  return {{"threshold", threshold}, {"before", outcomes.front()}, {"depths", std::move(depths)}};
}

std::string serialize(const Json &json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace heatlens
