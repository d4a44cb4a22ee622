#include "cli/commands.h"
#include "indexer/profile/names.h"
#include "providers/hotness/comparison.h"
#include "providers/present/json.h"

namespace heatlens {
namespace {

struct LineChange : Change {
  std::string path;
  uint32_t line = 0;
  std::string text;
};

/// The lines of the files that hold the functions that changed most.
std::vector<LineChange> changedLines(Session &session, const Snapshot &base,
                                     llvm::ArrayRef<FunctionChange> functions) {
  constexpr size_t mostFunctions = 50;
  std::vector<FunctionChange> largest = functions;
  std::ranges::stable_sort(largest, std::greater(),
                           [](const Change &change) { return std::abs(change.difference()); });
  std::set<std::string> paths;
  for (const FunctionChange &change : llvm::ArrayRef(largest).take_front(mostFunctions))
    if (const auto place = change.function == none
                               ? std::nullopt
                               : session.snapshotWithSources().sources->locate(
                                     change.function, std::nullopt, session.progress))
      paths.insert(place->file->path);
  std::vector<LineChange> lines;
  for (const std::string &path : paths) {
    const FileHeat heat = followEdits(*session.heatOf(path));
    const std::vector<llvm::StringRef> source = splitLines(heat.file->content);
    for (const auto &[line, change] : compareLines(base, heat, session.progress))
      lines.push_back({change, path, line,
                       line <= source.size() ? source[line - 1].trim().take_front(100).str() : ""});
  }
  std::ranges::stable_sort(lines, std::greater(), &Change::difference);
  return lines;
}

Json changeJson(const Change &change) {
  return {{"baseShare", change.baseShare},
          {"share", change.share},
          {"significant", change.isSignificant}};
}

template <typename Entry, typename Describe>
void print(llvm::ArrayRef<Entry> changes, const char *what, const Describe &describe,
           Terminal &out) {
  constexpr double smallestShown = 0.005;
  out.line(text("{0,7} {1,7} {2,7}  {3}", "base", "now", "change", what), Style::Bold);
  size_t noisy = 0;
  for (const Entry &change : changes)
    if (change.isSignificant || (std::abs(change.difference()) >= smallestShown && ++noisy <= 5))
      out.line(text("{0,7} {1,7} {2}{3}  {4}{5}", percent(change.baseShare), percent(change.share),
                    std::string(std::abs(change.difference()) < 0.0995 ? 2 : 1, ' '),
                    change.label(), describe(change),
                    change.isSignificant ? "" : "  (within noise)"),
               !change.isSignificant     ? Style::Dim
               : change.difference() > 0 ? Style::Error
                                         : Style::Better);
  out.line();
}

} // namespace

bool diff(Session &session, const DiffOptions &options) {
  if (const std::string earlier = session.profile().path + ".old";
      session.inputs().settings().base.empty() && llvm::sys::fs::is_regular_file(earlier)) {
    session.out.note("", text("comparing with {0}", shortPath(earlier, session.currentFolder())));
    session.inputs().useBase(earlier);
  }
  const Snapshot base = session.project().openBase(session.progress);
  if (!base.index)
    throw Error("there is nothing to compare with; give --base");
  const std::vector<FunctionChange> functions = compareFunctions(*base.index, session.index());
  const std::vector<LineChange> lines = changedLines(session, base, functions);
  const ProfileInfo &info = session.index().info();
  if (session.wantsJson) {
    Json json = {{"functions", Json::array()},
                 {"lines", Json::array()},
                 {"baseTotal", base.index->info().totalSamples},
                 {"total", info.totalSamples}};
    for (const FunctionChange &change : functions)
      json["functions"]
          .emplace_back(changeJson(change))
          .update({{"name", change.name}, {"displayName", displayNameOf(change.name)}});
    for (const LineChange &change : lines)
      json["lines"]
          .emplace_back(changeJson(change))
          .update({{"file", change.path}, {"line", change.line}});
    session.out.json(json);
  } else {
    const bool isTime = info.has(ProfileInfo::Time);
    session.out.line(
        text("In all: {0} before, {1} now. Below are shares of each.",
             countLabel(base.index->info().totalSamples, base.index->info().has(ProfileInfo::Time)),
             countLabel(info.totalSamples, isTime)));
    session.out.line();
    print<FunctionChange>(
        functions, "function, with its inlined code",
        [](const auto &change) { return displayNameOf(change.name); }, session.out);
    print<LineChange>(
        lines, "line",
        [&](const auto &change) {
          return text("{0}:{1}  {2}", shortPath(change.path, session.currentFolder()), change.line,
                      change.text);
        },
        session.out);
    if (llvm::none_of(functions, [](const Change &change) { return change.isSignificant; }))
      session.out.line("No function's share changed by more than sampling noise.", Style::Good);
  }
  session.out.warn(base.sources->problems());
  session.out.warn(session.snapshotWithSources().sources->problems());
  const auto worst = llvm::find_if(functions, [&](const Change &change) {
    return change.isSignificant && change.difference() * 100 > options.failAbove.value_or(INFINITY);
  });
  if (worst != functions.end())
    session.out.note("error", text("the share of {0} grew by {1:F1} points, more than {2}",
                                   displayNameOf(worst->name), worst->difference() * 100,
                                   *options.failAbove));
  return worst == functions.end();
}

} // namespace heatlens
