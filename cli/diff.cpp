#include "cli/commands.h"
#include "indexer/profile/names.h"
#include "providers/hotness/changed_lines.h"
#include "providers/hotness/overlap.h"
#include "providers/present/change_wording.h"

namespace heatlens {
namespace {

Style styleOf(Trend trend) {
  return std::array{Style::Dim, Style::Error, Style::Better}[size_t(trend)];
}

Json diffJson(const Comparison &comparison, llvm::ArrayRef<LineChange> lines) {
  const ProfileInfo &info = comparison.current.index->info();
  const Json program = changeJson(comparison.program, info);
  Json json = {{"functions", Json::array()},
               {"lines", Json::array()},
               {"baseTotal", comparison.base.index->info().totalSamples},
               {"total", info.totalSamples},
               {"comparedBy", comparison.judge.hasTimes() ? "time" : "share"},
               {"problems", comparison.problems}};
  for (const char *key : {"baseTime", "time", "low", "high", "trend"})
    json[key] = program[key];
  for (const FunctionChange &change : comparison.functions)
    json["functions"]
        .emplace_back(changeJson(change, info))
        .update({{"name", change.name},
                 {"displayName", displayNameOf(change.name)},
                 {"baseName", change.baseName.empty() ? Json() : Json(change.baseName)}});
  for (const LineChange &change : lines)
    json["lines"]
        .emplace_back(changeJson(change, info))
        .update({{"file", change.path}, {"line", change.line}});
  return json;
}

void print(const Comparison &comparison, const std::vector<LineChange> &lines, Session &session) {
  Terminal &out = session.out;
  const auto row = [&](const Change &change, const std::string &subject) {
    out.line(text("  {0} {1} {2}", padded(beforeAndAfter(change, session.index().info()), 21),
                  padded(verdictOf(change), 13), subject),
             styleOf(change.trend));
  };
  const Trend trend = comparison.program.trend;
  out.line("The program: " + describeProgram(comparison),
           trend == Trend::Steady ? Style::Bold : styleOf(trend));
  out.line();
  out.line(comparison.judge.hasTimes() ? "Functions, with the library code under them"
                                       : "Functions, with their inlined code",
           Style::Bold);
  for (const FunctionChange *change : notable(comparison.functions))
    row(*change, nameOf(*change));
  if (lines.empty())
    return;
  out.line();
  out.line("Lines", Style::Bold);
  for (const LineChange *change : notable(lines))
    row(*change, text("{0}:{1}  {2}", shortPath(change->path, session.currentFolder()),
                      change->line, change->text));
}

bool passesByShare(const Comparison &comparison, double mostPoints, Terminal &out) {
  const FunctionChange *worst = nullptr;
  for (const FunctionChange &change : comparison.functions)
    if (change.isSignificant && change.difference() * 100 > mostPoints &&
        (!worst || change.difference() > worst->difference()))
      worst = &change;
  if (worst)
    out.note("error", text("the share of {0} grew by {1:F1} points, more than {2}",
                           displayNameOf(worst->name), worst->difference() * 100, mostPoints));
  if (comparison.judge.hasTimes())
    out.note("", "--fail-above goes by shares, which also grow when other code gets faster; "
                 "--fail-slower goes by time");
  return !worst;
}

bool passesByTime(const Comparison &comparison, double mostPercent, Terminal &out) {
  const ProfileIndex &index = *comparison.current.index;
  if (!comparison.judge.hasTimes())
    fail("{0}: --fail-slower needs two recordings of one event, and here {1}; use --fail-above, or "
         "'heatlens race'",
         index.file().name(), meaningOfCounts(index.info()));
  if (comparison.isOtherProgram)
    fail("{0}: it is of another program, so --fail-slower cannot judge",
         comparison.base.index->file().name());
  const auto complain = [&](const std::string &subject, const Change &change) {
    out.note("error", text("{0} is slower by more than {1}%: {2}, {3:F2} to {4:F2} times", subject,
                           mostPercent, beforeAndAfter(change, index.info()),
                           change.interval->first, change.interval->second));
  };
  const Change &program = comparison.program;
  const bool isSlower = program.interval && program.interval->first > 1 + mostPercent / 100;
  if (isSlower)
    complain("the program", program);
  const auto functions = comparison.slowerFunctions(mostPercent / 100);
  for (const FunctionChange *change : functions)
    complain(nameOf(*change), *change);
  return !isSlower && functions.empty();
}

} // namespace

bool diff(Session &session, const DiffOptions &options) {
  const std::unique_ptr<const Comparison> comparison = session.compare();
  if (!comparison)
    throw Error("there is nothing to compare with; give --base");
  const std::vector<LineChange> lines = changedLines(*comparison, session.progress);
  std::optional<Overlap> overlap;
  if (!session.index().info().isRecording())
    overlap = overlapOf(*comparison->base.index, session.index(), session.progress);
  if (session.wantsJson) {
    Json json = diffJson(*comparison, lines);
    if (overlap)
      json.update({{"overlap", overlap->samples}, {"similarity", overlap->similarity}});
    session.out.json(json);
  } else {
    if (overlap)
      session.out.line(text("Overlap: {0} of the samples; similarity of their shares: {1}",
                            percent(overlap->samples), percent(overlap->similarity)));
    print(*comparison, lines, session);
  }
  // A rebuild since the base is what a comparison is for.
  for (const Problem &problem : comparison->base.sources->problems())
    if (problem.severity != Problem::Severity::Info)
      session.out.warn(Problem{problem.severity, "In the base: " + problem.message, problem.fix});
  session.out.warn(comparison->current.sources->problems());
  session.out.warn(comparison->problems);

  const bool hasShares =
      !options.failAbove || passesByShare(*comparison, *options.failAbove, session.out);
  const bool hasTimes =
      !options.failSlower || passesByTime(*comparison, *options.failSlower, session.out);
  return hasShares && hasTimes;
}

} // namespace heatlens
