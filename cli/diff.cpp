#include "cli/commands.h"
#include "indexer/profile/names.h"
#include "providers/comparing/changed_lines.h"
#include "providers/comparing/instruction_change.h"
#include "providers/comparing/overlap.h"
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
  const std::optional<Unlikeness> &unlikeness = comparison.judge.unlikeness();
  json["reason"] = unlikeness ? Json(explain(*unlikeness).message) : Json();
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

std::string describe(const InstructionChange::Counts &counts) {
  return text(
      "{0} → {1}{2}", exactCount(counts.before), exactCount(counts.after),
      counts.before == 0 || counts.before == counts.after
          ? ""
          : text(" ({0})", signedPercent(double(counts.after) / double(counts.before) - 1)));
}

std::string enginesOf(const InstructionChange &change) {
  return text("{0} counted the base and {1} the new run, and they count some instructions "
              "differently",
              change.baseEngine, change.engine);
}

void print(const InstructionChange &change, Terminal &out) {
  constexpr size_t mostShown = 8;
  if (change.baseEngine != change.engine)
    return out.line(text("Executed instructions: no verdict, since {0}.", enginesOf(change)),
                    Style::Bold);
  out.line(text("Executed instructions{0}: {1}",
                change.hasLibraries ? "" : " outside the system's libraries",
                describe(change.program)),
           Style::Bold);
  auto functions = llvm::to_vector(llvm::make_pointer_range(change.functions));
  const auto sizeOf = [](const auto *entry) {
    return llvm::AbsoluteDifference(entry->second.before, entry->second.after);
  };
  std::ranges::stable_sort(functions, std::greater(), sizeOf);
  for (const auto *entry : llvm::ArrayRef(functions).take_front(mostShown))
    if (sizeOf(entry) > change.program.before / 10'000)
      out.line(text("  {0}  {1}", describe(entry->second), displayNameOf(entry->first)),
               entry->second.after > entry->second.before ? Style::Error : Style::Better);
  out.line();
}

void addInstructions(const InstructionChange &change, Json &json) {
  const auto put = [](const InstructionChange::Counts &counts, Json &into) {
    into.update({{"baseInstructions", counts.before}, {"instructions", counts.after}});
  };
  put(change.program, json);
  for (Json &function : json["functions"])
    if (const auto found =
            change.functions.find(stemOf(function["name"].get_ref<std::string &>()).str());
        found != change.functions.end())
      put(found->second, function);
}

bool passesByInstructions(const std::optional<InstructionChange> &change, double mostPercent,
                          Session &session) {
  if (!change)
    fail("{0}: --fail-instructions needs exact counts on both sides; make them with 'heatlens "
         "record --counts'",
         session.index().file().name());
  if (change->baseEngine != change->engine)
    fail("--fail-instructions cannot judge, since {0}. Record both with the same --engine",
         enginesOf(*change));
  const bool passes =
      double(change->program.after) <= double(change->program.before) * (1 + mostPercent / 100);
  if (!passes)
    session.out.note("error", text("the executed instructions grew by more than {0}%: {1}",
                                   mostPercent, describe(change->program)));
  return passes;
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
  const auto instructions = InstructionChange::between(*comparison->base.index, session.index());
  if (session.wantsJson) {
    Json json = diffJson(*comparison, lines);
    if (instructions)
      addInstructions(*instructions, json);
    if (overlap)
      json.update({{"overlap", overlap->samples}, {"similarity", overlap->similarity}});
    session.out.json(json);
  } else {
    if (overlap)
      session.out.line(text("Overlap: {0} of the samples; similarity of their shares: {1}",
                            percent(overlap->samples), percent(overlap->similarity)));
    if (instructions)
      print(*instructions, session.out);
    print(*comparison, lines, session);
  }
  // A rebuild since the base is what a comparison is for.
  for (const Problem &problem : comparison->base.sources->problems())
    if (problem.severity != Problem::Severity::Info)
      session.out.warn(Problem{problem.severity, "In the base: " + problem.message, problem.fix});
  session.out.warn(comparison->current.sources->problems());
  session.out.warn(comparison->problems);

  // Exact counts do not depend on what could be sampled.
  const std::optional<Unlikeness> &unlikeness = comparison->judge.unlikeness();
  if (unlikeness && (options.failAbove || options.failSlower ||
                     (options.failInstructions && !unlikeness->isOnlyOfSampling()))) {
    const Problem why = explain(*unlikeness);
    fail("the gate cannot judge, since {0}. {1}", why.message, why.fix);
  }
  const bool hasShares =
      !options.failAbove || passesByShare(*comparison, *options.failAbove, session.out);
  const bool hasTimes =
      !options.failSlower || passesByTime(*comparison, *options.failSlower, session.out);
  const bool hasInstructions =
      !options.failInstructions ||
      passesByInstructions(instructions, *options.failInstructions, session);
  return hasShares && hasTimes && hasInstructions;
}

} // namespace heatlens
