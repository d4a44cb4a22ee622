#include "providers/hotness/costliest.h"

#include "indexer/support/units.h"
#include "providers/hotness/hottest.h"

namespace heatlens {
namespace {

using FileCosts = std::map<std::string, uint64_t>;

FileCosts filesOfRecording(const Snapshot &snapshot, const Progress &progress) {
  const std::shared_ptr<SourceMap> map = snapshot.sources->mainMap(progress);
  const Snapshot unmerged = {snapshot.sources->index(), snapshot.sources};
  Ownership ownership(unmerged, map);
  std::map<uint32_t, uint64_t> byId;
  for (const auto &[function, offsets] :
       costsOfRecording(unmerged, ownership, /*isPartition=*/false, progress))
    for (const auto &[same, sites] : map->sitesOf(function))
      for (const Spot &spot : sites.front().spots)
        if (const auto cost = offsets.find(spot.offset); cost != offsets.end())
          addCount(byId[spot.file], cost->second.total);
  FileCosts files;
  for (const auto &[id, cost] : byId)
    addCount(files[map->localPath(id)], cost);
  return files;
}

/// Its own, and those that its body includes.
std::set<std::string> filesOfFunction(const Snapshot &snapshot, FunctionId function,
                                      const Progress &progress) {
  const std::optional<SourceLine> place =
      snapshot.sources->locate(function, std::nullopt, progress);
  if (!place)
    return {};
  const MappedFile &file = *place->file;
  std::set<uint32_t> included;
  for (const auto &[same, sites] : file.map->sitesOf(function))
    for (const Site &site : sites)
      for (const Spot &spot : site.spots)
        if (!file.ids.contains(spot.file))
          included.insert(spot.file);
  std::set<std::string> paths = {file.path};
  for (const uint32_t id : included)
    paths.insert(file.map->localPath(id));
  return paths;
}

/// Mapping a whole program takes too long, so this goes by its hottest functions. The instances of
/// a template count as one, and a function that only has inlined library code has a large total.
FileCosts filesOfProfile(const Snapshot &snapshot, size_t limit, const Progress &progress) {
  constexpr size_t mostInstances = 20'000;
  FileCosts files;
  for (const auto measure : {&FunctionTotals::self, &FunctionTotals::total}) {
    llvm::StringMap<size_t> positions;
    std::vector<std::pair<uint64_t, FunctionId>> sums;
    const size_t considered = measure == &FunctionTotals::self ? mostInstances : limit;
    for (const FunctionCost &cost : hottestFunctions(snapshot, measure, considered, progress)) {
      const std::string name = displayName(*snapshot.index, cost.function);
      const bool isInstance = name.find("<…>") != std::string::npos;
      const auto [position, isNew] =
          positions.try_emplace(isInstance ? name : std::to_string(cost.function), sums.size());
      if (isNew)
        sums.emplace_back(0, cost.function);
      addCount(sums[position->second].first, cost.totals.*measure);
    }
    std::ranges::sort(sums, std::greater());
    for (const auto &[sum, function] : llvm::ArrayRef(sums).take_front(limit))
      for (const std::string &path : filesOfFunction(snapshot, function, progress))
        files[path] = UINT64_MAX;
  }
  return files;
}

void addLines(const FileHeat &heat, size_t limit, std::vector<HotLine> &lines) {
  const std::vector<llvm::StringRef> source = splitLines(heat.file->content);
  for (const auto &[number, line] : heat.lines) {
    if (line.cost.total == 0 || line.rank > limit)
      continue;
    const FunctionHeat *function = heat.functionAt(number);
    const llvm::StringRef content = number <= source.size() ? source[number - 1] : "";
    lines.push_back({{heat.file, number},
                     line.count.value_or(0),
                     line.cost.total,
                     function ? function->names[0] : none,
                     printable(content.trim().take_front(200))});
  }
}

} // namespace

std::vector<std::pair<FunctionId, uint64_t>>
costliestFunctions(const Snapshot &snapshot, size_t limit, const Progress &progress) {
  const Snapshot unmerged = {snapshot.sources->index(), snapshot.sources};
  Ownership ownership(unmerged, snapshot.sources->mainMap(progress));
  std::vector<std::pair<FunctionId, uint64_t>> costs;
  for (const auto &[function, offsets] :
       costsOfRecording(unmerged, ownership, /*isPartition=*/true, progress)) {
    costs.emplace_back(function, 0);
    for (const auto &[offset, cost] : offsets)
      addCount(costs.back().second, cost.total);
  }
  std::ranges::stable_sort(costs, std::greater(), &std::pair<FunctionId, uint64_t>::second);
  costs.resize(std::min(limit, costs.size()));
  return costs;
}

std::vector<FileCost> costliestFiles(const Snapshot &snapshot, Scope scope, size_t limit,
                                     const Progress &progress) {
  std::vector<FileCost> files;
  for (const auto &[path, cost] : snapshot.index->metric().isAdditive()
                                      ? filesOfRecording(snapshot, progress)
                                      : filesOfProfile(snapshot, limit, progress))
    if (!path.empty())
      files.push_back({path, cost});
  const auto isOwn = [&](const FileCost &file) {
    return snapshot.sources->inputs().isProjectFile(file.path);
  };
  if (scope == Scope::Project && llvm::any_of(files, isOwn))
    std::erase_if(files, std::not_fn(isOwn));
  std::ranges::stable_sort(files, std::greater(), &FileCost::cost);
  return files;
}

std::vector<HotLine> costliestLines(const Snapshot &snapshot, Scope scope, size_t limit,
                                    const Progress &progress) {
  std::vector<HotLine> lines;
  const auto keepCostliest = [&] {
    std::ranges::stable_sort(lines, std::greater(), &HotLine::cost);
    lines.resize(std::min(limit, lines.size()));
  };
  for (const FileCost &file : costliestFiles(snapshot, scope, limit, progress)) {
    if (lines.size() == limit && (limit == 0 || file.cost <= lines.back().cost))
      break;
    addLines(fileHeat(snapshot, file.path, Namesakes::Search, progress), limit, lines);
    if (lines.size() >= limit)
      keepCostliest();
  }
  keepCostliest();
  return lines;
}

} // namespace heatlens
