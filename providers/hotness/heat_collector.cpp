#include "providers/hotness/heat_collector.h"

#include "providers/hotness/placement.h"

#include <llvm/ADT/MapVector.h>

namespace heatlens {
namespace {

/// What one name has at one site. It only joins the file once it is known not to be stale.
struct SiteHeat {
  FunctionId function = none;
  FunctionTotals totals;
  ContextTally contexts;
  bool isAmbiguous = false;
  std::map<uint32_t, LineHeat> lines;
};

void addLine(LineHeat &sum, const LineHeat &other) {
  if (other.count)
    sum.count = llvm::SaturatingAdd(sum.count.value_or(0), *other.count);
  sum.cost.add(other.cost);
  addCount(sum.absorbed, other.absorbed);
  sum.contexts.add(other.contexts);
  addCount(sum.callSamples, other.callSamples);
  for (const Neighbour &callee : other.callees)
    addNeighbour(sum.callees, callee);
}

class HeatCollector {
public:
  explicit HeatCollector(FileHeat &heat)
      : heat_(heat), file_(*heat.file), info_(heat.snapshot.index->info()),
        placer_(info_, *file_.map, file_.map->sitesOf(file_.functions)),
        ownership_(heat.snapshot, file_.map) {}

  std::vector<FunctionId> libraryFunctions() const { return ownership_.libraryFunctions(); }

  void add(const InstanceInContext &found) {
    const Placer::Sites sites = placer_.sitesFor(found);
    for (const Site *site : sites) {
      SiteHeat &sum = sites_[site];
      sum.function = found.instance().function;
      sum.isAmbiguous |= sites.size() > 1 && found.inclusive() > 0;
      found.addTo(sum.totals);
      if (found.inclusive() > 0)
        sum.contexts.add(found);
    }
    if (sites.empty())
      return;
    // A sample counts once on a line, though it may be on the stack several times: by recursion, or
    // with a lambda that is written where it is used.
    linesAbove_.clear();
    for (const Frame &caller : found.countedCallers)
      if (const uint32_t line = lineOf(caller))
        linesAbove_.insert(line);
    weights_.clear();
    addCounts(found, sites);
    addCosts(found, sites);
    found.forEachCall([&](const Call &call) { addCall(sites, call); });
    for (const auto &[place, weight] : weights_)
      if (weight.all > 0)
        sites_[place.first].lines[place.second].contexts.add(
            found.frames, weight.all, weight.own,
            info_.metric.isAdditive() && linesAbove_.contains(place.second));
  }

  void finish() {
    auto sites = sites_.takeVector();
    std::ranges::stable_sort(sites, std::greater(),
                             [](const auto &entry) { return entry.second.totals.total; });
    std::map<uint32_t, FunctionHeat> functions;
    for (const auto &[site, sum] : sites) {
      const bool isStale = file_.isOutdated || placer_.isStale(*site, file_.hasChanged);
      if (!isStale)
        for (const auto &[line, lineHeat] : sum.lines)
          addLine(heat_.lines[line], lineHeat);
      if (!file_.ids.contains(site->file))
        continue;
      addFunction(functions[site->line], *site, sum, isStale);
      functions[site->line].hasMisfit |= !isStale && placer_.hasMisfit(*site);
    }
    for (auto &[line, function] : functions)
      heat_.functions.push_back(std::move(function));
    for (auto &[number, line] : heat_.lines)
      line.callSamples -= std::min(line.callSamples, underOwnCalls_.lookup(number));
  }

private:
  /// A line of the file, as one site has it.
  using SiteLine = std::pair<const Site *, uint32_t>;
  /// What one context has of a line.
  struct Weight {
    uint64_t own = 0;
    uint64_t all = 0;
  };

  std::optional<SiteLine> firstLineOf(const Placer::Sites &sites, uint32_t offset) {
    const Placement placement = placer_.locate(sites, offset);
    if (placement.spots.empty() || !file_.ids.contains(placement.spots.front().file))
      return std::nullopt;
    return SiteLine(placement.site, placement.spots.front().line);
  }

  /// Of its call, or 0 if that is not in the file.
  uint32_t lineOf(const Frame &caller) {
    const auto [known, isNew] = callLines_.try_emplace({caller.function, caller.callSite.offset});
    if (const auto sites = isNew ? placer_.sites().find(caller.function) : placer_.sites().end();
        sites != placer_.sites().end())
      known->second = firstLineOf(Placer::Sites(llvm::make_pointer_range(sites->second)),
                                  caller.callSite.offset)
                          .value_or(SiteLine())
                          .second;
    return known->second;
  }

  void addCounts(const InstanceInContext &found, const Placer::Sites &sites) {
    // Several probes may cover one line.
    llvm::SmallDenseMap<SiteLine, uint64_t, 32> largest;
    for (const auto &[offset, count] : countsByOffset(found.instance(), info_)) {
      const Placement placement = placer_.place(sites, offset, count);
      for (const Spot &spot : placement.spots)
        if (file_.ids.contains(spot.file)) {
          uint64_t &known = largest[{placement.site, spot.line}];
          known = std::max(known, count);
        }
    }
    for (const auto &[place, count] : largest) {
      LineHeat &line = sites_[place.first].lines[place.second];
      line.count = llvm::SaturatingAdd(line.count.value_or(0), count);
      if (info_.metric.isAdditive() && linesAbove_.contains(place.second))
        addCount(underOwnCalls_[place.second], count);
      if (!info_.metric.isAdditive()) {
        line.cost.add(count, none);
        weights_[place] = {count, count};
      }
    }
  }

  void addCosts(const InstanceInContext &found, const Placer::Sites &sites) {
    ownership_.forEachAbsorbed(found, [&](uint32_t offset, uint64_t weight, uint32_t run) {
      if (const std::optional<SiteLine> place = firstLineOf(sites, offset); place && weight > 0) {
        LineHeat &line = sites_[place->first].lines[place->second];
        line.cost.add(weight, run);
        addCount(line.absorbed, weight);
      }
    });
    if (!info_.metric.isAdditive())
      return;
    Ownership::forEachOwn(found, [&](uint32_t offset, uint64_t weight, uint32_t run) {
      if (const std::optional<SiteLine> place = firstLineOf(sites, offset)) {
        sites_[place->first].lines[place->second].cost.add(weight, run);
        addCount(weights_[*place].own, weight);
        addCount(weights_[*place].all, weight);
      }
    });
  }

  void addCall(const Placer::Sites &sites, const Call &call) {
    // A call is evidence of whether the function is stale, even if it has no samples.
    placer_.place(sites, call.site.offset);
    const std::optional<SiteLine> place = firstLineOf(sites, call.site.offset);
    if (!place || (call.samples == 0 && call.calls == 0))
      return;
    if (info_.metric.isAdditive())
      addCount(weights_[*place].all, call.samples);
    const uint64_t samples = linesAbove_.contains(place->second) ? 0 : call.samples;
    LineHeat &line = sites_[place->first].lines[place->second];
    addCount(line.callSamples, samples);
    addNeighbour(line.callees, {call.callee, samples, call.calls, call.isNested});
  }

  static void addFunction(FunctionHeat &function, const Site &site, const SiteHeat &sum,
                          bool isStale) {
    function.names.push_back(sum.function);
    function.line = site.line;
    function.endLine = std::max(function.endLine, site.endLine);
    addCount(function.totals.self, sum.totals.self);
    addCount(function.totals.total, sum.totals.total);
    addCount(function.totals.inclusive, sum.totals.inclusive);
    function.contexts.add(sum.contexts);
    if (isStale)
      function.state = FunctionHeat::State::Stale;
    else if (sum.isAmbiguous && function.state == FunctionHeat::State::Ok)
      function.state = FunctionHeat::State::Ambiguous;
  }

  FileHeat &heat_;
  const MappedFile &file_;
  const ProfileInfo &info_;
  Placer placer_;
  Ownership ownership_;
  llvm::MapVector<const Site *, SiteHeat> sites_;
  llvm::DenseMap<std::pair<FunctionId, uint32_t>, uint32_t> callLines_;
  /// By line: its own counts that are under its calls too.
  llvm::DenseMap<uint32_t, uint64_t> underOwnCalls_;
  // These two are of the instance that is being added.
  llvm::SmallDenseSet<uint32_t, 16> linesAbove_;
  llvm::SmallMapVector<SiteLine, Weight, 32> weights_;
};

} // namespace

std::vector<FunctionId> collectHeat(FileHeat &heat, const Progress &progress) {
  HeatCollector collector(heat);
  forEachInstance(heat.snapshot, heat.file->functions, progress,
                  [&](const InstanceInContext &found) { collector.add(found); });
  collector.finish();
  return collector.libraryFunctions();
}

} // namespace heatlens
