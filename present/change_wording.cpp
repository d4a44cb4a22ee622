#include "present/change_wording.h"

#include "indexer/names/names.h"
#include "indexer/support/units.h"
#include "present/metric_words.h"

namespace heatlens {
namespace {

/// In the verdict's own terms, the smaller change first.
std::string describeRange(std::pair<double, double> ratios) {
  if (ratios.second < 1)
    std::swap(ratios.first, ratios.second);
  return text("between {0} and {1}", speedChange(ratios.first), speedChange(ratios.second));
}

} // namespace

std::string beforeAndAfter(const Change &change, const ProfileInfo &info) {
  if (!change.hasTimes)
    return text("{0} → {1} share", percent(change.baseShare), percent(change.share));
  return text("{0} → {1}", shortLabel(change.baseTime, info.metric),
              shortLabel(change.time, info.metric));
}

Explanation explain(const Unlikeness &unlikeness) {
  const auto &[reason, base, current] = unlikeness;
  const auto because = [](const std::string &cause, const char *fix) {
    return Explanation{cause, fix};
  };
  const auto sideThat = [](bool isBase) { return isBase ? "the base" : "the new recording"; };
  switch (reason) {
    using enum Unlikeness::Reason;
  case OtherUnit:
  case OtherEvent:
    return because(text("the base counts {0}, and the new profile {1}",
                        printable(base.metric.event), printable(current.metric.event)),
                   "Record both with the same event.");
  case Window:
    return because(text("{0} is a window of a running process, and lasts as long as that was open",
                        sideThat(base.isWindow)),
                   "Record a fixed piece of work, as with record --pid --load.");
  case CutShort:
    return because(text("the run of {0} was cut short", sideThat(base.wasCutShort)),
                   "Record a run that ends by itself.");
  case OtherStatus:
    return because(text("the base ended with status {0}, and the new run with {1}", *base.status,
                        *current.status),
                   "Record two runs that do the same work.");
  case OtherArguments:
    return because(base.arguments->empty() ? "the base had no arguments"
                                           : text("the base had other arguments: {0}",
                                                  printable(llvm::join(*base.arguments, " "))),
                   "Record both with the same arguments.");
  case KernelInOne:
    return because(text("{0} did not sample the kernel, and the other did",
                        sideThat(base.metric.leavesOutKernel)),
                   "Record both as the same user, or both with --event cpu-clock:u.");
  case AllocationsInOne:
    return because(
        text("{0} was slowed by counting its allocations", sideThat(base.countedAllocations)),
        "Record both with --allocations, or both without.");
  case KernelMoved:
    return because(text("the time in the kernel, which is not sampled, went from {0} to {1}",
                        duration(*base.notSampled), duration(*current.notSampled)),
                   "'heatlens race' times all of it.");
  }
  return {};
}

std::string verdictOf(const Change &change) {
  if (!change.hasVerdict)
    return "no verdict";
  if (change.trend == Trend::Steady)
    return "within noise";
  if (!change.hasTimes)
    return signedPercent(change.difference());
  return change.baseTime == 0 ? "new"
         : change.time == 0   ? "no samples now"
                              : speedChange(change.time / change.baseTime);
}

std::string describeProgram(const Comparison &comparison) {
  const Change &program = comparison.program;
  const ProfileInfo &info = comparison.current.index->info();
  if (const std::optional<Unlikeness> &unlikeness = comparison.judge.unlikeness()) {
    const Explanation why = explain(*unlikeness);
    return text("no verdict, since {0}. {1}", why.message, why.fix);
  }
  if (!program.hasTimes)
    return text("compared by share, not time; in all {0} → {1}",
                shortCount(comparison.base.index->info().totalSamples),
                shortCount(info.totalSamples));
  const uint32_t before = comparison.base.index->recording().runs;
  const uint32_t after = comparison.current.index->recording().runs;
  std::string words = text("{0}{1}{2}: {3}", beforeAndAfter(program, info),
                           (info.metric.isTime() ? " of " : " ") + nameOfQuantity(info.metric),
                           std::max(before, after) > 1 ? " a run" : "", verdictOf(program));
  if (program.interval)
    words +=
        text(" ({0}, {1})", describeRange(*program.interval),
             std::min(before, after) > 1 ? text("from {0} and {1} runs", before, after)
                                         : "if runs vary as usual; record --repeat measures that");
  return words;
}

std::string describe(const WallChange &wall) {
  const auto figuresOf = [](const Change &change) {
    return text("{0} → {1}", duration(change.baseTime), duration(change.time));
  };
  // Less than this is not worth a second pair of figures.
  constexpr double leastQueuedShare = 0.05;
  const bool wasQueued = wall.unqueued.baseTime < (1 - leastQueuedShare) * wall.whole.baseTime ||
                         wall.unqueued.time < (1 - leastQueuedShare) * wall.whole.time;
  return text("{0} of wall time: {1}{2}", figuresOf(wall.whole), verdictOf(wall.whole),
              wasQueued ? text(". Less the time queued for a core, about {0}: {1}",
                               figuresOf(wall.unqueued), verdictOf(wall.unqueued))
                        : "");
}

std::string nameOf(const FunctionChange &change) {
  const std::string name = displayNameOf(change.name);
  const std::string old = change.baseName.empty() ? name : displayNameOf(change.baseName);
  return old == name ? name : text("{0} (was {1})", name, old);
}

Words replacementOf(const Change &change) {
  return change.replacedText.empty()
             ? Words()
             : quiet("in place of ") + Words::code(printable(change.replacedText));
}

Tone toneOf(Trend trend) { return std::array{Tone::Quiet, Tone::Bad, Tone::Better}[size_t(trend)]; }

const char *nameOf(Trend trend) { return std::array{"steady", "slower", "faster"}[size_t(trend)]; }

Json changeJson(const Change &change, const ProfileInfo &info) {
  const auto timeOf = [&](double time) {
    return change.hasTimes ? Json(std::llround(time)) : Json();
  };
  Json json = {{"baseShare", change.baseShare},
               {"share", change.share},
               {"significant", change.isSignificant},
               {"baseTime", timeOf(change.baseTime)},
               {"time", timeOf(change.time)},
               {"low", change.interval ? Json(change.interval->first) : Json()},
               {"high", change.interval ? Json(change.interval->second) : Json()},
               {"trend", change.hasVerdict ? Json(nameOf(change.trend)) : Json()},
               {"label", beforeAndAfter(change, info)}};
  if (!change.replacedText.empty())
    json["replaced"] = change.replacedText;
  return json;
}

void addTrend(const std::optional<Change> &change, const ProfileInfo &info, Json &json) {
  if (change && change->trend != Trend::Steady)
    json.update({{"trend", nameOf(change->trend)}, {"change", beforeAndAfter(*change, info)}});
}

} // namespace heatlens
