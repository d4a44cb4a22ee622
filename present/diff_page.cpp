#include "present/diff_page.h"

#include "indexer/names/names.h"
#include "present/change_wording.h"
#include "present/metric_words.h"
#include "present/terminal_text.h"

namespace heatlens {
namespace {

Json wallJson(const WallChange &wall, const ProfileInfo &info) {
  const Json whole = changeJson(wall.whole, info);
  Json json = {{"trend", nameOf(wall.trend())},
               {"baseQueued", std::llround(wall.whole.baseTime - wall.unqueued.baseTime)},
               {"queued", std::llround(wall.whole.time - wall.unqueued.time)}};
  for (const char *key : {"baseTime", "time", "low", "high"})
    json[key] = whole[key];
  return json;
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
  json["wall"] = comparison.wall ? wallJson(*comparison.wall, info) : Json();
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

void addComparison(const DiffAnswer &diff, const std::string &folder, Page &page) {
  const Comparison &comparison = *diff.comparison;
  const auto addRow = [&](const Change &change, const std::string &subject) {
    page.row(
        {text("  {0} {1} {2}", padded(beforeAndAfter(change, comparison.current.index->info()), 21),
              padded(verdictOf(change), 14), subject),
         toneOf(change.trend)});
  };
  const Metric &metric = comparison.current.index->metric();
  const std::string measure = metric.isTime() ? ", in " + nameOfQuantity(metric) : "";
  const Trend trend = comparison.program.trend;
  page.paragraph({"The program: " + describeProgram(comparison),
                  trend == Trend::Steady ? Tone::Strong : toneOf(trend)});
  if (const std::optional<WallChange> &wall = comparison.wall)
    page.paragraph({"The program: " + describe(*wall),
                    wall->trend() == Trend::Steady ? Tone::Strong : toneOf(wall->trend())});
  page.gap().heading(comparison.judge.hasTimes()
                         ? "Functions, with the library code under them" + measure
                         : "Functions, with their inlined code");
  for (const FunctionChange *change : notable(comparison.functions))
    addRow(*change, nameOf(*change));
  if (diff.lines.empty())
    return;
  page.gap().heading("Lines" + measure);
  for (const LineChange *change : notable(diff.lines)) {
    addRow(*change,
           text("{0}:{1}  {2}", shortPath(change->path, folder), change->line, change->text));
    constexpr size_t subjectColumn = 39;
    if (!change->replacedText.empty())
      page.detail(replacementOf(*change), subjectColumn);
  }
}

std::string describe(const InstructionChange::Counts &counts) {
  return text(
      "{0} → {1}{2}", exactCount(counts.before), exactCount(counts.after),
      counts.before == 0 || counts.before == counts.after
          ? ""
          : text(" ({0})", signedPercent(double(counts.after) / double(counts.before) - 1)));
}

std::string describe(const AllocationChange &change) {
  return text("{0}, of {1} bytes{2}", describe(change.count), describe(change.bytes),
              change.isSampled ? ", from samples" : "");
}

std::string enginesOf(const InstructionChange &change) {
  return text("{0} counted the base and {1} the new run, and they count some instructions "
              "differently",
              nameOf(change.baseEngine), nameOf(change.engine));
}

void addInstructions(const InstructionChange &change, Page &page) {
  constexpr size_t mostShown = 8;
  if (change.baseEngine != change.engine) {
    page.heading(text("Executed instructions: no verdict, since {0}.", enginesOf(change)));
    return;
  }
  page.heading(text("Executed instructions{0}: {1}",
                    change.hasLibraries ? "" : " outside the system's libraries",
                    describe(change.program)));
  auto functions = llvm::to_vector(llvm::make_pointer_range(change.functions));
  const auto sizeOf = [](const auto *entry) {
    return llvm::AbsoluteDifference(entry->second.before, entry->second.after);
  };
  std::ranges::stable_sort(functions, std::greater(), sizeOf);
  for (const auto *entry : llvm::ArrayRef(functions).take_front(mostShown))
    if (sizeOf(entry) > change.program.before / 10'000)
      page.row({text("  {0}  {1}", describe(entry->second), displayNameOf(entry->first)),
                entry->second.after > entry->second.before ? Tone::Bad : Tone::Better});
  page.gap();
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

std::string describe(GateVerdict::Obstacle obstacle, const DiffAnswer &diff) {
  const Comparison &comparison = *diff.comparison;
  const ProfileIndex &index = *comparison.current.index;
  switch (obstacle) {
    using enum GateVerdict::Obstacle;
  case Unlike: {
    const Explanation why = explain(*comparison.judge.unlikeness());
    return text("the gate cannot judge, since {0}. {1}", why.message, why.fix);
  }
  case NoTimes:
    return text("{0}: --fail-slower needs two recordings of one event, and here {1}; use "
                "--fail-above, or 'heatlens race'",
                index.file().name(), meaningOfCounts(index.metric()));
  case OtherProgram:
    return text("{0}: it is of another program, so --fail-slower cannot judge",
                comparison.base.index->file().name());
  case NoCounts:
    return text("{0}: --fail-instructions needs exact counts on both sides; make them with "
                "'heatlens record --counts'",
                index.file().name());
  case OtherEngines:
    return text("--fail-instructions cannot judge, since {0}. Record both with the same --engine",
                enginesOf(*diff.instructions));
  case NoAllocations:
    return text("{0}: --fail-allocations needs allocations from one tool on both sides; count them "
                "with 'heatlens record --allocations'",
                index.file().name());
  case None:
    break;
  }
  return "";
}

} // namespace

Page pageOf(const DiffAnswer &diff, const std::string &folder) {
  Page page;
  if (diff.overlap)
    page.paragraph(text("Overlap: {0} of the samples; similarity of their shares: {1}",
                        percent(diff.overlap->samples), percent(diff.overlap->similarity)));
  if (diff.instructions)
    addInstructions(*diff.instructions, page);
  if (diff.allocations)
    page.heading("Allocations: " + describe(*diff.allocations)).gap();
  addComparison(diff, folder, page);
  return page;
}

Json jsonOf(const DiffAnswer &diff) {
  Json json = diffJson(*diff.comparison, diff.lines);
  if (diff.instructions)
    addInstructions(*diff.instructions, json);
  if (const std::optional<AllocationChange> &change = diff.allocations)
    json["allocations"] = {{"baseCount", change->count.before},
                           {"count", change->count.after},
                           {"baseBytes", change->bytes.before},
                           {"bytes", change->bytes.after}};
  if (diff.overlap)
    json.update({{"overlap", diff.overlap->samples}, {"similarity", diff.overlap->similarity}});
  return json;
}

std::vector<std::string> complaintsOf(const GateVerdict &verdict, const DiffAnswer &diff,
                                      const Gate &gate) {
  if (verdict.obstacle != GateVerdict::Obstacle::None)
    return {describe(verdict.obstacle, diff)};
  std::vector<std::string> complaints;
  const auto addSlower = [&](const std::string &subject, const Change &change) {
    complaints.push_back(text(
        "{0} is slower by more than {1}%: {2}, {3:F2} to {4:F2} times its {5}", subject, *gate.time,
        beforeAndAfter(change, diff.comparison->current.index->info()), change.interval->first,
        change.interval->second, nameOfQuantity(diff.comparison->current.index->metric())));
  };
  if (const FunctionChange *grown = verdict.grownShare)
    complaints.push_back(text("the share of {0} grew by {1:F1} points, more than {2}",
                              displayNameOf(grown->name), grown->difference() * 100, *gate.share));
  if (verdict.isProgramSlower)
    addSlower("the program", diff.comparison->program);
  if (verdict.isSlowerByWallTime)
    complaints.push_back(text("the program takes longer by more than {0}%: {1}", *gate.time,
                              describe(*diff.comparison->wall)));
  for (const FunctionChange *change : verdict.slowerFunctions)
    addSlower(nameOf(*change), *change);
  if (verdict.hasMoreInstructions)
    complaints.push_back(text("the executed instructions grew by more than {0}%: {1}",
                              *gate.instructions, describe(diff.instructions->program)));
  if (verdict.allocatesMore)
    complaints.push_back(text("the allocations grew by more than {0}%: {1}", *gate.allocations,
                              describe(*diff.allocations)));
  return complaints;
}

} // namespace heatlens
