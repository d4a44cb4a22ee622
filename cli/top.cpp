#include "cli/commands.h"
#include "indexer/recording/stacks.h"
#include "providers/present/wording.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace heatlens {
namespace {

bool isInKernel(const ProfileIndex &index, FunctionId function) {
  const Recording &recording = index.recording();
  const std::string name(index.name(function));
  return name != StackSet::kernel &&
         llvm::any_of(recording.symbols, [&](const RecordedSymbol &symbol) {
           return symbol.name == name && recording.modules[symbol.module].path == StackSet::kernel;
         });
}

} // namespace

void top(Session &session, const TopOptions &options) {
  const auto measure = options.sort == "self"        ? &FunctionTotals::self
                       : options.sort == "inclusive" ? &FunctionTotals::inclusive
                                                     : &FunctionTotals::total;
  const ProfileIndex &index = session.index();
  const size_t limit = options.limit ? options.limit : SIZE_MAX;
  const std::vector<FunctionCost> costs =
      index.info().isRecording() && !options.splitsInlined && options.sort != "inclusive"
          ? hottestSymbols(index, limit)
          : hottestFunctions(session.snapshot(), measure, limit, session.progress);
  // Hashed names are learnt from where the functions are defined.
  if (llvm::any_of(
          costs, [&](const FunctionCost &cost) { return index.storedName(cost.function).empty(); }))
    session.snapshotWithSources();
  // The list itself shows what lacks a name.
  for (const Problem &problem : index.recording().problems)
    if (problem.severity != Problem::Severity::Info && options.warns)
      session.out.warn(problem);
  if (session.wantsJson) {
    Json functions = Json::array();
    for (const FunctionCost &cost : costs)
      functions.push_back(costJson(index, cost));
    session.out.json({{"functions", std::move(functions)}, {"profile", summaryJson(index)}});
    return;
  }
  const bool isTime = index.info().has(ProfileInfo::Time);
  const char *row = "{0,15} {1,7} {2,7} {3,10}  {4}";
  session.out.line(text(row,
                        isTime                                 ? "time"
                        : index.info().has(ProfileInfo::Bytes) ? "bytes"
                                                               : "samples",
                        "self", "total", "inclusive", "function"),
                   Style::Bold);
  const auto share = [&](uint64_t samples) { return percent(index.info().shareOf(samples)); };
  const std::vector<std::string> names =
      distinctNames(index, llvm::map_to_vector(costs, std::mem_fn(&FunctionCost::function)));
  for (const auto &[name, cost] : llvm::zip(names, costs))
    session.out.line(text(row, fullLabel(cost.totals.*measure, index.info()),
                          share(cost.totals.self), share(cost.totals.total),
                          share(cost.totals.inclusive),
                          isInKernel(index, cost.function) ? name + " [kernel]" : name));
}

} // namespace heatlens
