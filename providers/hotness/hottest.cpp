#include "providers/hotness/hottest.h"

#include "indexer/names/names.h"
#include "providers/hotness/file_heat.h"

namespace heatlens {
namespace {

std::vector<Group> ranked(std::vector<Group> groups, const ProfileIndex &index, const char *what) {
  if (groups.empty())
    fail("{0}: it does not tell {1} apart; a recording from 'heatlens record' does",
         index.file().name(), what);
  std::ranges::stable_sort(groups, std::greater(), &Group::self);
  return groups;
}

} // namespace

std::vector<FunctionCost> hottestFunctions(const Snapshot &snapshot,
                                           uint64_t FunctionTotals::*measure, size_t limit,
                                           const Progress &progress) {
  std::vector<FunctionCost> costs;
  const auto keepHottest = [&] {
    const size_t kept = std::min(limit, costs.size());
    std::ranges::partial_sort(costs, costs.begin() + kept, {}, [&](const FunctionCost &cost) {
      return std::pair(~(cost.totals.*measure), cost.function);
    });
    costs.resize(kept);
  };
  const auto add = [&](FunctionId function, const FunctionTotals &totals) {
    if (totals.*measure > 0)
      costs.push_back({function, totals});
    if (costs.size() / 2 > std::max<size_t>(limit, 4096))
      keepHottest();
  };
  if (snapshot.pin.steps.empty()) {
    for (FunctionId function = 0; function < snapshot.index->functionCount(); ++function)
      add(function, snapshot.index->totals(function));
  } else {
    llvm::DenseMap<FunctionId, FunctionTotals> pinned;
    forEachInstance(snapshot, progress, [&](const InstanceInContext &found) {
      found.addTo(pinned[found.instance().function]);
    });
    for (const auto &[function, totals] : pinned)
      add(function, totals);
  }
  keepHottest();
  return costs;
}

std::vector<FunctionCost> hottestSymbols(const ProfileIndex &index, size_t limit) {
  std::vector<FunctionCost> costs;
  for (const RecordedSymbol &symbol : index.recording().symbols)
    if (const auto function = index.find(guidOf(symbol.name)))
      costs.push_back(
          {*function, {symbol.weight, symbol.weight, index.totals(*function).inclusive}});
  std::ranges::stable_sort(costs, std::greater(),
                           [](const FunctionCost &cost) { return cost.totals.self; });
  costs.resize(std::min(limit, costs.size()));
  return costs;
}

std::vector<FunctionCost> hottestWithCalls(const Snapshot &snapshot, size_t limit,
                                           const Progress &progress) {
  llvm::DenseMap<FunctionId, FunctionTotals> symbols;
  for (const FunctionCost &symbol : hottestSymbols(*snapshot.index, SIZE_MAX))
    symbols.try_emplace(symbol.function, symbol.totals);
  std::vector<FunctionCost> costs =
      hottestFunctions(snapshot, &FunctionTotals::inclusive, limit, progress);
  for (FunctionCost &cost : costs)
    cost.totals = symbols.lookup_or(cost.function, cost.totals);
  return costs;
}

FunctionTotals listedTotals(const ProfileIndex &index, FunctionId function) {
  const std::string name = index.name(function);
  const uint64_t inclusive = index.totals(function).inclusive;
  for (const RecordedSymbol &symbol : index.recording().symbols)
    if (symbol.name == name)
      return {symbol.weight, symbol.weight, inclusive};
  return index.totals(function);
}

std::vector<Group> hottestLibraries(const ProfileIndex &index) {
  std::vector<Group> groups;
  for (const RecordedModule &module : index.recording().modules)
    if (module.weight > 0 && index.info().isRecording())
      groups.push_back({llvm::sys::path::filename(module.path).str(), module.path, module.weight});
  return ranked(std::move(groups), index, "libraries");
}

std::vector<Group> hottestThreads(const ProfileIndex &index) {
  std::vector<Group> groups;
  llvm::StringMap<const ThreadLife *> lives;
  for (const ThreadLife &life : index.recording().waiting.threads)
    lives[std::to_string(life.id)] = &life;
  for (const RecordedThread &thread : index.recording().threads)
    groups.push_back({thread.name.empty() ? thread.id : thread.name, thread.id, thread.weight,
                      lives.lookup(thread.id)});
  return ranked(std::move(groups), index, "threads");
}

} // namespace heatlens
