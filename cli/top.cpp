#include "cli/commands.h"
#include "indexer/recording/stacks.h"
#include "providers/present/wording.h"

#include "indexer/source/line_tracker.h"
#include "providers/hotness/costliest.h"
#include "providers/hotness/temperature.h"
#include "providers/project/recording_notes.h"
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

const char *headingOfAmounts(const ProfileInfo &info) {
  return info.has(ProfileInfo::Time) ? "time" : info.has(ProfileInfo::Bytes) ? "bytes" : "samples";
}

void listLines(Session &session, Scope scope, size_t limit) {
  const Snapshot &snapshot = session.snapshotWithSources();
  const ProfileIndex &index = *snapshot.index;
  const ProfileInfo &info = index.info();
  const std::vector<HotLine> lines = costliestLines(snapshot, scope, limit, session.progress);
  // A sample profile's total is weighted by instruction, so a line's count is no share of it.
  const auto figures = [&](llvm::StringRef amount, llvm::StringRef share) {
    return info.isRecording() ? text("{0,15} {1,7}", amount, share) : text("{0,15}", amount);
  };
  if (!session.wantsJson && !lines.empty())
    session.out.line(figures(info.isRecording() ? headingOfAmounts(info) : "cost", "share") +
                         "  line",
                     Style::Bold);
  Json json = Json::array();
  std::map<std::string, LineTracker> edits;
  for (const HotLine &line : lines) {
    const MappedFile &file = *line.place.file;
    if (!edits.contains(file.path))
      edits.try_emplace(file.path, keysOfLines(file.content), keysOfLines(readFile(file.path)));
    const bool isStale = !edits.at(file.path).currentOf(line.place.line);
    const uint32_t number = edits.at(file.path).placeOf(line.place.line);
    json.push_back({{"file", file.path},
                    {"line", number},
                    {"cost", line.cost},
                    {"count", line.count},
                    {"stale", isStale},
                    {"text", line.text}});
    if (!session.wantsJson)
      session.out
          .put(figures(fullLabel(line.cost, info), percent(info.shareOf(line.cost))),
               styleOfLevel(levelOf(line.cost, info)))
          .put(text("  {0}:{1}{2}", shortPath(file.path, session.currentFolder()), number,
                    isStale ? " (since edited)" : ""))
          .line("  " + line.text.substr(0, 100), Style::Dim);
  }
  if (session.wantsJson)
    session.out.json({{"lines", std::move(json)}, {"profile", summaryJson(index)}});
  if (lines.empty())
    session.out.note("",
                     "no sample is on a line of source that is here; 'heatlens doctor' says why");
}

void listGroups(Session &session, llvm::StringRef grouping, size_t limit) {
  const ProfileIndex &index = session.index();
  const ProfileInfo &info = index.info();
  const bool isByThread = grouping == "thread";
  std::vector<Group> groups = isByThread ? hottestThreads(index) : hottestLibraries(index);
  groups.resize(std::min(limit, groups.size()));
  if (session.wantsJson) {
    Json json = Json::array();
    for (const Group &group : groups)
      json.push_back({{"name", group.name},
                      {isByThread ? "id" : "path", group.detail},
                      {"self", group.self},
                      {"selfShare", info.shareOf(group.self)}});
    return session.out.json({{"groups", std::move(json)}, {"profile", summaryJson(index)}});
  }
  session.out.line(text("{0,15} {1,7}  {2}", headingOfAmounts(info), "self", grouping),
                   Style::Bold);
  for (const Group &group : groups)
    session.out
        .put(text("{0,15} {1,7}  {2}", fullLabel(group.self, info),
                  percent(info.shareOf(group.self)), group.name))
        .line(group.detail == group.name ? "" : "  " + group.detail, Style::Dim);
}

void listFunctions(Session &session, const TopOptions &options, size_t limit) {
  const auto measure = options.sort == "self"        ? &FunctionTotals::self
                       : options.sort == "inclusive" ? &FunctionTotals::inclusive
                                                     : &FunctionTotals::total;
  const ProfileIndex &index = session.index();
  const std::vector<FunctionCost> costs =
      index.info().isRecording() && !options.splitsInlined && options.sort != "inclusive"
          ? hottestSymbols(index, limit)
          : hottestFunctions(session.snapshot(), measure, limit, session.progress);
  // Hashed names are learnt from where the functions are defined.
  if (llvm::any_of(
          costs, [&](const FunctionCost &cost) { return index.storedName(cost.function).empty(); }))
    session.snapshotWithSources();
  if (session.wantsJson) {
    Json functions = Json::array();
    for (const FunctionCost &cost : costs)
      functions.push_back(costJson(index, cost));
    session.out.json({{"functions", std::move(functions)}, {"profile", summaryJson(index)}});
    return;
  }
  const char *row = "{0,15} {1,7} {2,7} {3,10}  {4}";
  session.out.line(
      text(row, headingOfAmounts(index.info()), "self", "total", "inclusive", "function"),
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

} // namespace

void top(Session &session, const TopOptions &options) {
  const size_t limit = options.limit ? options.limit : SIZE_MAX;
  if (options.listsLines)
    listLines(session, options.hasLibraryLines ? Scope::WithLibraries : Scope::Project, limit);
  else if (!options.grouping.empty())
    listGroups(session, options.grouping, limit);
  else
    listFunctions(session, options, limit);
  if (!options.warns)
    return;
  // The list itself shows what lacks a name.
  for (const Problem &problem : session.index().recording().problems)
    if (problem.severity != Problem::Severity::Info)
      session.out.warn(problem);
  session.out.warn(notesOnRecording(session.index()));
}

} // namespace heatlens
