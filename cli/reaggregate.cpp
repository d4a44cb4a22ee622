#include "cli/commands.h"
#include "cli/outputs.h"
#include "providers/present/wording.h"

namespace heatlens {
namespace {

/// One bar for each depth, and the last for all that are deeper.
std::string sparkline(llvm::ArrayRef<uint64_t> histogram) {
  constexpr size_t width = 24;
  std::vector<uint64_t> bins(std::min(width, histogram.size()));
  for (size_t depth = 0; depth < histogram.size(); ++depth)
    bins[std::min(depth, width - 1)] += histogram[depth];
  constexpr std::array bars = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string line;
  for (const uint64_t count : bins)
    line += bars[llvm::divideCeil(count * (bars.size() - 1), std::ranges::max(bins))];
  return line;
}

void printPreview(llvm::ArrayRef<Outcome> outcomes, uint64_t threshold, Terminal &out) {
  const char *row = "{0,-9} {1,11} {2,12} {3,7} {4,8} {5,11}  {6}";
  out.line(text("Contexts with a total below {0:N} are cold.", threshold));
  out.line(text(row, "depth", "contexts", "size (about)", "moved", "dropped", "mean depth",
                "contexts by depth, from 1"),
           Style::Bold);
  for (size_t at = 0; at < outcomes.size(); ++at) {
    const Outcome &outcome = outcomes[at];
    const bool isChosen = at > previewedDepths;
    out.line(text(row,
                  at == 0    ? "now"
                  : isChosen ? "as asked"
                             : std::to_string(at),
                  exactCount(outcome.contexts), byteSize(outcome.bytes),
                  percent(outcome.movedShare), percent(outcome.droppedShare),
                  text("{0:F2}", outcome.weightedDepth), sparkline(outcome.depthHistogram)),
             isChosen ? Style::Bold : Style::Plain);
  }
}

void dryRun(Session &session, const MergePlan &plan, OutputFormat format) {
  const ProfileIndex &index = session.index();
  const uint64_t threshold =
      plan.depths.empty() ? plan.threshold : index.info().summary.coldThreshold();
  std::vector<MergePlan> plans = plansToCompare({.threshold = threshold, .trim = plan.trim});
  plans.push_back(plan);
  const std::vector<Outcome> outcomes = preview(index, plans, format, session.progress);
  if (!session.wantsJson) {
    printPreview(outcomes, threshold, session.out);
    return;
  }
  Json json = previewJson(threshold, outcomes);
  json["after"] = outcomes.back();
  session.out.json(json);
}

} // namespace

void reaggregateProfile(Session &session, const ReaggregateOptions &options,
                        const OutputOptions &output) {
  if (!options.dryRun)
    checkOutput(session,
                {output.path, OutputKind::Profile, {session.profile().path}, output.overwrite});
  const ProfileIndex &index = session.index();
  ReaggregationRequest request = options.request;
  request.format = output.format.value_or(usualFormat(index.info(), output.path));
  const MergePlan plan = planReaggregation(index, request, session.progress);
  if (options.dryRun) {
    dryRun(session, plan, request.format);
    return;
  }
  const IndexPointer result = reaggregate(index, plan, session.progress);
  const std::vector<std::string> losses = save(session, *result, output);
  if (OutputFile::isStandardOutput(output.path))
    return;
  const auto size = [](const ProfileIndex &profile) {
    return Json{{"contexts", profile.info().records}, {"samples", profile.info().totalSamples}};
  };
  Json json = {{"before", size(index)},
               {"after", size(*result)},
               {"threshold", request.hasBudget() ? Json() : Json(plan.threshold)},
               {"output", output.path},
               {"losses", losses}};
  json["after"]["bytes"] = FileStamp::of(output.path).size;
  if (session.wantsJson)
    session.out.json(json);
  else
    session.out.line(text("{0:N} → {1} in {2}: {3}", index.info().records,
                          plural(result->info().records, "context"), output.path,
                          describe(request, plan)));
}

} // namespace heatlens
