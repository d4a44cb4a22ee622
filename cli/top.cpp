#include "cli/commands.h"
#include "indexer/recording/stacks.h"
#include "providers/present/wording.h"

#include "providers/hotness/costliest.h"
#include "providers/hotness/temperature.h"
#include "providers/project/current_lines.h"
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
  CurrentLines edits;
  for (const HotLine &line : lines) {
    const FollowedLine place = edits.follow(line.place);
    json.push_back({{"file", place.path},
                    {"line", place.current},
                    {"cost", line.cost},
                    {"count", line.count},
                    {"stale", place.isStale},
                    {"text", line.text}});
    if (!session.wantsJson)
      session.out
          .put(figures(fullLabel(line.cost, info), percent(info.shareOf(line.cost))),
               styleOfLevel(levelOf(line.cost, info)))
          .put(text("  {0}:{1}{2}", shortPath(place.path, session.currentFolder()),
                    uint32_t(place.current), place.isStale ? " (since edited)" : ""))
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

struct ShareColumn {
  const char *heading;
  uint64_t FunctionTotals::*measure;
};

/// Leaves out one that would only repeat the column before it.
std::vector<ShareColumn> columnsFor(llvm::ArrayRef<FunctionCost> costs, const ProfileInfo &info) {
  std::vector<ShareColumn> columns = {{"self", &FunctionTotals::self}};
  for (const ShareColumn &next : {ShareColumn{"total", &FunctionTotals::total},
                                  ShareColumn{"inclusive", &FunctionTotals::inclusive}})
    if (llvm::any_of(costs, [&](const FunctionCost &cost) {
          return percent(info.shareOf(cost.totals.*next.measure)) !=
                 percent(info.shareOf(cost.totals.*columns.back().measure));
        }))
      columns.push_back(next);
  return columns;
}

void printFunctions(const ProfileIndex &index, llvm::ArrayRef<FunctionCost> costs,
                    uint64_t FunctionTotals::*measure, Terminal &out) {
  const ProfileInfo &info = index.info();
  const std::vector<ShareColumn> columns = columnsFor(costs, info);
  const auto row = [&](llvm::StringRef amount, const auto &cellOf, llvm::StringRef name) {
    std::string line = text("{0,15}", amount);
    for (const ShareColumn &column : columns) {
      const size_t width = std::max<size_t>(7, std::strlen(column.heading) + 1);
      line += text(" {0}", llvm::right_justify(cellOf(column), width));
    }
    return text("{0}  {1}", line, name);
  };
  out.line(row(headingOfAmounts(info), std::mem_fn(&ShareColumn::heading), "function"),
           Style::Bold);
  const std::vector<std::string> names =
      distinctNames(index, llvm::map_to_vector(costs, std::mem_fn(&FunctionCost::function)));
  for (const auto &[name, cost] : llvm::zip(names, costs)) {
    const auto shareIn = [&](const ShareColumn &column) {
      return percent(info.shareOf(cost.totals.*column.measure));
    };
    out.line(row(fullLabel(cost.totals.*measure, info), shareIn,
                 isInKernel(index, cost.function) ? name + " [kernel]" : name));
  }
}

void listFunctions(Session &session, const TopOptions &options, size_t limit) {
  const auto measure = options.sort == "self"        ? &FunctionTotals::self
                       : options.sort == "inclusive" ? &FunctionTotals::inclusive
                                                     : &FunctionTotals::total;
  const ProfileIndex &index = session.index();
  const std::vector<FunctionCost> costs =
      !index.info().isRecording() || options.splitsInlined
          ? hottestFunctions(session.snapshot(), measure, limit, session.progress)
      : options.sort == "inclusive" ? hottestWithCalls(session.snapshot(), limit, session.progress)
                                    : hottestSymbols(index, limit);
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
  printFunctions(index, costs, measure, session.out);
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
