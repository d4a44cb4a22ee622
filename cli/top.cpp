#include "cli/commands.h"
#include "providers/wording.h"

namespace heatlens {

void top(Session &session, const TopOptions &options) {
  const auto measure = options.sort == "self"        ? &FunctionTotals::self
                       : options.sort == "inclusive" ? &FunctionTotals::inclusive
                                                     : &FunctionTotals::total;
  const std::vector<FunctionCost> costs = hottestFunctions(
      session.snapshot(), measure, options.limit ? options.limit : SIZE_MAX, session.progress);
  const ProfileIndex &index = session.index();
  if (session.wantsJson) {
    Json functions = Json::array();
    for (const FunctionCost &cost : costs)
      functions.push_back(costJson(index, cost));
    session.out.json({{"functions", std::move(functions)}, {"profile", summaryJson(index)}});
    return;
  }
  const char *row = "{0,15} {1,7} {2,7} {3,10}  {4}";
  session.out.line(text(row, "samples", "self", "total", "inclusive", "function"), Style::Bold);
  const auto share = [&](uint64_t samples) { return percent(index.info().shareOf(samples)); };
  for (const auto &[function, totals] : costs)
    session.out.line(text(row, exactCount(totals.*measure), share(totals.self), share(totals.total),
                          share(totals.inclusive), displayName(index, function)));
}

} // namespace heatlens
