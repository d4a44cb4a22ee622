#include "providers/hotness/file_heat.h"

#include "indexer/source/line_tracker.h"
#include "providers/hotness/heat_collector.h"
#include "providers/hotness/problems.h"
#include "providers/project/history.h"

#include <llvm/ADT/DenseSet.h>

namespace heatlens {
namespace {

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

/// Merged contexts have lost the callers that take a library's time, and which instruction ran.
void takeUnmergedCosts(FileHeat &heat, const Progress &progress) {
  FileHeat whole = {{heat.snapshot.sources->index(), heat.snapshot.sources}, heat.file};
  collectHeat(whole, progress);
  for (auto &[number, line] : whole.lines) {
    heat.lines[number].cost = std::move(line.cost);
    heat.lines[number].absorbed = line.absorbed;
  }
}

bool mayHaveWaits(const FileHeat &heat) {
  const Waiting &waiting = heat.snapshot.sources->index()->recording().waiting;
  if (waiting.waits.empty())
    return false;
  const llvm::DenseSet<FunctionId> own(llvm::from_range, heat.file->functions);
  const auto isOwn = [&](const RecordedStack::Frame &frame) {
    return own.contains(frame.function);
  };
  return llvm::any_of(waiting.waits, [&](const RecordedWait &wait) {
    return wait.stack < waiting.stacks.size() &&
           llvm::any_of(waiting.stacks[wait.stack].frames, isOwn);
  });
}

void addWaits(FileHeat &heat, const Progress &progress) {
  WaitLines waits(heat.snapshot, progress);
  for (LineWait &wait : waits.all())
    if (wait.place.line && wait.place.line->file->path == heat.file->path)
      heat.lines[wait.place.line->line].waits.push_back(std::move(wait));
  for (const auto &[line, time] : waits.inCallsOf(heat.file->path))
    heat.lines[line].waitsInCalls = time;
}

void rankLines(FileHeat &heat) {
  std::vector<LineHeat *> sampled;
  for (auto &[number, line] : heat.lines) {
    sortHottestFirst(line.callees);
    if (line.isSampled())
      sampled.push_back(&line);
  }
  const auto costOf = [](const LineHeat *line) { return line->cost.total; };
  std::ranges::sort(sampled, std::greater(), costOf);
  for (size_t at = 0; at < sampled.size(); ++at)
    sampled[at]->rank =
        at > 0 && costOf(sampled[at]) == costOf(sampled[at - 1]) ? sampled[at - 1]->rank : at + 1;
  heat.sampledLines = sampled.size();
}

void explain(FileHeat &heat) {
  heat.problems = heat.file->problems;
  std::map<FunctionHeat::State, std::vector<FunctionId>> names;
  for (const FunctionHeat &function : heat.functions)
    names[function.state].push_back(function.names.front());
  const ProfileIndex &index = *heat.snapshot.index;
  if (const auto &stale = names[FunctionHeat::State::Stale]; !stale.empty())
    heat.problems.push_back(problemOfFunctions(Problem::Severity::Warning,
                                               Problem::Code::StaleFunctions, index, stale));
  if (const auto &ambiguous = names[FunctionHeat::State::Ambiguous]; !ambiguous.empty())
    heat.problems.push_back(problemOfFunctions(
        Problem::Severity::Warning, Problem::Code::AmbiguousFunctions, index, ambiguous));
  if (!heat.lines.empty() || !heat.problems.empty())
    return;
  heat.problems.push_back(Problem::info(heat.snapshot.pin.steps.empty()
                                            ? Problem::Code::NoSamplesInFile
                                            : Problem::Code::NoSamplesUnderPin));
}

/// Keeps a mapping that the profile fits, and warns of one that it may only seem to fit.
void judgeMapping(FileHeat &heat, llvm::ArrayRef<FunctionId> libraryFunctions) {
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
  if (misfits.empty() || !wasRebuilt || KeptMapping::of(file.path, index, sources.inputs().paths()))
    return keepMapping(file, libraryFunctions, sources);
  heat.problems.push_back(
      problemOfFunctions(Problem::Severity::Warning, Problem::Code::MayBeEdited, index, misfits));
}

} // namespace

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
  const std::vector<FunctionId> libraryFunctions = collectHeat(heat, progress);
  if (snapshot.index->metric().isAdditive() && snapshot.index != snapshot.sources->index() &&
      snapshot.pin.steps.empty())
    takeUnmergedCosts(heat, progress);
  recountSharedRanges(heat, progress);
  if (mayHaveWaits(heat))
    addWaits(heat, progress);
  rankLines(heat);
  explain(heat);
  if (namesakes == Namesakes::Search && snapshot.pin.steps.empty())
    judgeMapping(heat, libraryFunctions);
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
    } else if (line.hasFigures()) {
      ++lost;
      if (const auto replacement = edits.replacementOf(number))
        heat.staleLines.insert(*replacement);
    }
  for (FunctionHeat &function : heat.functions)
    for (uint32_t *line : {&function.line, &function.endLine})
      *line = edits.placeOf(*line);
  std::ranges::stable_sort(heat.functions, {}, &FunctionHeat::line);
  heat.problems.push_back(Problem::of(lost ? Problem::Severity::Warning : Problem::Severity::Info,
                                      Problem::Code::EditedSinceProfiled, lost));
  return heat;
}

} // namespace heatlens
