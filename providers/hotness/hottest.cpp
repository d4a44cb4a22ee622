#include "providers/hotness/hottest.h"

#include "indexer/profile/names.h"
#include "providers/hotness/file_heat.h"

namespace heatlens {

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

std::vector<HotLine> hottestLines(const Snapshot &snapshot, llvm::ArrayRef<SourceLine> places,
                                  size_t limit, const Progress &progress) {
  std::set<std::string> paths;
  for (const SourceLine &place : places)
    paths.insert(place.file->path);
  std::vector<HotLine> lines;
  for (const std::string &path : paths) {
    const FileHeat heat = fileHeat(snapshot, path, Namesakes::Search, progress);
    for (const auto &[number, line] : heat.lines)
      if (line.rank > 0 && line.rank <= limit) {
        const FunctionHeat *function = heat.functionAt(number);
        lines.push_back({{heat.file, number}, *line.count, function ? function->names[0] : none});
      }
  }
  std::ranges::stable_sort(lines, std::greater(), &HotLine::count);
  lines.resize(std::min(limit, lines.size()));
  return lines;
}

} // namespace heatlens
