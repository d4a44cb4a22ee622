#include "providers/hotness/file_heat.h"

#include "indexer/source/line_tracker.h"
#include "providers/hotness/placement.h"
#include "providers/hotness/problems.h"
#include "providers/project/history.h"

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
  sum.contexts.add(other.contexts);
  addCount(sum.callSamples, other.callSamples);
  for (const Neighbour &callee : other.callees)
    addNeighbour(sum.callees, callee);
}

class HeatCollector {
public:
  explicit HeatCollector(FileHeat &heat)
      : heat_(heat), file_(*heat.file), info_(heat.snapshot.index->info()),
        placer_(info_, *file_.map, file_.map->sitesOf(file_.functions)) {}

  void add(const InstanceInContext &found) {
    const Placer::Sites sites = placer_.sitesFor(found);
    for (const Site *site : sites) {
      SiteHeat &sum = sites_[site];
      sum.function = found.instance().function;
      sum.isAmbiguous |= sites.size() > 1 && found.inclusive() > 0;
      found.addTo(sum.totals);
      if (found.inclusive() > 0)
        sum.contexts.add(found.frames, found.instance().total);
    }
    if (sites.empty())
      return;
    addCounts(found, sites);
    found.forEachCall([&](const Call &call) { addCall(found, sites, call); });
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
  }

private:
  void addCounts(const InstanceInContext &found, const Placer::Sites &sites) {
    // Several probes may cover one line.
    llvm::SmallDenseMap<std::pair<const Site *, uint32_t>, uint64_t, 32> largest;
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
      if (count > 0)
        line.contexts.add(found.frames, count);
    }
  }

  void addCall(const InstanceInContext &found, const Placer::Sites &sites, const Call &call) {
    const Placement placement = placer_.place(sites, call.site.offset);
    if (placement.spots.empty() || !file_.ids.contains(placement.spots.front().file) ||
        (call.samples == 0 && call.calls == 0))
      return;
    const bool isCounted = llvm::any_of(found.countedCallers, [&](const Frame &frame) {
      return frame.function == found.instance().function &&
             frame.callSite.offset == call.site.offset;
    });
    const uint64_t samples = isCounted ? 0 : call.samples;
    LineHeat &line = sites_[placement.site].lines[placement.spots.front().line];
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
  llvm::MapVector<const Site *, SiteHeat> sites_;
};

/// Instances of one template may call each other, and a sample under two of them counts once.
void recountSharedRanges(FileHeat &heat, const Progress &progress) {
  llvm::DenseMap<FunctionId, FunctionHeat *> ranges;
  std::vector<FunctionId> names;
  for (FunctionHeat &function : heat.functions)
    for (const FunctionId name : function.names)
      if (function.names.size() > 1 && ranges.try_emplace(name, &function).second)
        names.push_back(name);
  forEachInstance(heat.snapshot, names, progress, [&](const InstanceInContext &found) {
    FunctionHeat *range = ranges.at(found.instance().function);
    FunctionTotals byName;
    FunctionTotals byRange;
    found.addTo(byName);
    found.addTo(byRange, [&](FunctionId caller) { return ranges.lookup(caller) == range; });
    range->totals.total -= std::min(range->totals.total, byName.total - byRange.total);
    range->totals.inclusive -=
        std::min(range->totals.inclusive, byName.inclusive - byRange.inclusive);
  });
}

void rankLines(FileHeat &heat) {
  std::vector<LineHeat *> sampled;
  for (auto &[number, line] : heat.lines) {
    sortHottestFirst(line.callees);
    if (line.count > 0)
      sampled.push_back(&line);
  }
  std::ranges::sort(sampled, std::greater(), &LineHeat::count);
  for (size_t at = 0; at < sampled.size(); ++at)
    sampled[at]->rank =
        at > 0 && sampled[at]->count == sampled[at - 1]->count ? sampled[at - 1]->rank : at + 1;
  heat.sampledLines = sampled.size();
}

void explain(FileHeat &heat) {
  heat.problems = heat.file->problems;
  std::map<FunctionHeat::State, std::vector<FunctionId>> names;
  for (const FunctionHeat &function : heat.functions)
    names[function.state].push_back(function.names.front());
  const ProfileIndex &index = *heat.snapshot.index;
  if (const auto &stale = names[FunctionHeat::State::Stale]; !stale.empty())
    heat.problems.push_back(staleProblem(index, stale));
  if (const auto &ambiguous = names[FunctionHeat::State::Ambiguous]; !ambiguous.empty())
    heat.problems.push_back(ambiguityProblem(index, ambiguous));
  if (!heat.lines.empty() || !heat.problems.empty())
    return;
  if (heat.snapshot.pin.steps.empty())
    heat.problems.push_back({Problem::Severity::Info, "The profile has no samples in this file.",
                             "If that is a surprise, run 'heatlens doctor'."});
  else
    heat.problems.push_back(
        {Problem::Severity::Info, "The pinned context has no samples in this file.", "Unpin it."});
}

/// Keeps a mapping that the profile fits, and warns of one that it may only seem to fit.
void judgeMapping(FileHeat &heat) {
  const MappedFile &file = *heat.file;
  const Sources &sources = *heat.snapshot.sources;
  const ProfileIndex &index = *sources.index();
  const bool isFresh =
      file.origin == MappedFile::Origin::Binary || file.origin == MappedFile::Origin::Compiler;
  if (index.info().isRecording() || !isFresh || file.hasErrors || file.hasChanged ||
      heat.sampledLines == 0)
    return;

  std::vector<FunctionId> misfits;
  for (const FunctionHeat &function : heat.functions) {
    if (function.state == FunctionHeat::State::Stale)
      return;
    if (function.hasMisfit)
      misfits.push_back(function.names.front());
  }
  const auto timeOf = [](const std::string &path) {
    return FileStamp::of(path).modifiedNanoseconds;
  };
  const bool wasRebuilt = file.origin == MappedFile::Origin::Binary &&
                          timeOf(index.file().name()) < timeOf(file.path) &&
                          timeOf(file.path) < timeOf(sources.binary().path);
  if (misfits.empty() || !wasRebuilt || KeptMapping::of(file.path, index))
    return keepMapping(file, sources);
  heat.problems.push_back(
      {Problem::Severity::Warning,
       text("This file was saved and built after the profile was made, and some counts of {0} fit "
            "no line. If it was edited, the others may be on wrong lines.",
            listOfNames(index, misfits)),
       "Profile the new build."});
}

} // namespace

const char *nameOf(FunctionHeat::State state) {
  return std::array{"ok", "stale", "ambiguous"}[size_t(state)];
}

const FunctionHeat *FileHeat::functionAt(uint32_t line) const {
  for (auto next = std::ranges::upper_bound(functions, line, {}, &FunctionHeat::line);
       next != functions.begin();)
    if ((--next)->endLine >= line)
      return &*next;
  return nullptr;
}

FileHeat fileHeat(const Snapshot &snapshot, const std::string &path, Namesakes namesakes,
                  const Progress &progress) {
  FileHeat heat = {snapshot, snapshot.sources->open(path, progress)};
  if (namesakes == Namesakes::Search)
    heat.file->map->loadNamesakes(heat.file->functions, progress);
  HeatCollector collector(heat);
  forEachInstance(snapshot, heat.file->functions, progress,
                  [&](const InstanceInContext &found) { collector.add(found); });
  collector.finish();
  recountSharedRanges(heat, progress);
  rankLines(heat);
  explain(heat);
  if (namesakes == Namesakes::Search && snapshot.pin.steps.empty())
    judgeMapping(heat);
  return heat;
}

FileHeat followEdits(FileHeat heat) {
  const auto file = std::make_shared<MappedFile>(*heat.file);
  if ((file->content = readFile(file->path)) == heat.file->content)
    return heat;
  LineTracker edits(keysOfLines(heat.file->content), keysOfLines(file->content));
  heat.file = file;
  size_t lost = 0;
  for (auto &[number, line] : std::exchange(heat.lines, {}))
    if (const auto current = edits.currentOf(number)) {
      heat.lines[*current] = std::move(line);
    } else if (line.count > 0) {
      ++lost;
      if (const auto replacement = edits.replacementOf(number))
        heat.staleLines.insert(*replacement);
    }
  for (FunctionHeat &function : heat.functions)
    for (uint32_t *line : {&function.line, &function.endLine})
      *line = edits.placeOf(*line);
  heat.problems.push_back(
      {lost ? Problem::Severity::Warning : Problem::Severity::Info,
       text("This file has changed since it was profiled. Counts follow their lines{0}.",
            lost ? text(", and those of {0} are stale", plural(lost, "changed line")) : ""),
       "Build and profile again."});
  return heat;
}

} // namespace heatlens
