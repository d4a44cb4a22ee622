#include "present/reaggregation_words.h"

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

Json jsonOf(const Outcome &outcome) {
  return {{"contexts", outcome.contexts},
          {"bytes", outcome.bytes},
          {"depthHistogram", outcome.depthHistogram},
          {"movedShare", outcome.movedShare},
          {"droppedShare", outcome.droppedShare},
          {"bytesLabel", byteSize(outcome.bytes)},
          {"movedLabel", percent(outcome.movedShare)},
          {"droppedLabel", percent(outcome.droppedShare)},
          {"weightedDepth", outcome.weightedDepth}};
}

} // namespace

Page pageOf(const PreviewAnswer &preview) {
  constexpr const char *row = "{0,-9} {1,11} {2,12} {3,7} {4,8} {5,11}  {6}";
  const auto rowOf = [&](const std::string &depth, const Outcome &outcome) {
    return text(row, depth, exactCount(outcome.contexts), byteSize(outcome.bytes),
                percent(outcome.movedShare), percent(outcome.droppedShare),
                text("{0:F2}", outcome.weightedDepth), sparkline(outcome.depthHistogram));
  };
  Page page;
  page.paragraph(text("Contexts with a total below {0:N} are cold.", preview.threshold));
  page.row(strong(text(row, "depth", "contexts", "size (about)", "moved", "dropped", "mean depth",
                       "contexts by depth, from 1")));
  for (const auto &[depth, outcome] : llvm::enumerate(preview.outcomes))
    page.row(rowOf(depth == 0 ? "now" : std::to_string(depth), outcome));
  if (preview.asked)
    page.row(strong(rowOf("as asked", *preview.asked)));
  return page;
}

Json jsonOf(const PreviewAnswer &preview) {
  Json json = {{"threshold", preview.threshold}, {"before", jsonOf(preview.outcomes.front())}};
  for (uint32_t depth = 1; depth < preview.outcomes.size(); ++depth)
    json["depths"].emplace_back(jsonOf(preview.outcomes[depth]))["depth"] = depth;
  if (preview.asked)
    json["after"] = jsonOf(*preview.asked);
  return json;
}

std::string describe(const Reaggregated &merged) {
  const auto &[request, plan, index] = merged;
  if (request.maxBytes)
    return "merged to fit " + byteSize(*request.maxBytes);
  if (request.maxContexts)
    return "merged to fit " + plural(*request.maxContexts, "context");
  if (!plan.merge)
    return text("contexts below {0:N} dropped", plan.threshold);
  return text("contexts below {0:N} merged to depth {1}{2}", plan.threshold, plan.depth,
              plan.trim ? ", and dropped if still below" : "");
}

} // namespace heatlens
