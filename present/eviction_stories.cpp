#include "present/eviction_stories.h"

#include "indexer/names/names.h"
#include "present/value_words.h"

#include <llvm/ADT/MapVector.h>

namespace heatlens {
namespace {

std::string useOf(const LiveRange &range) {
  const RangeFeatures &features = range.features;
  const double uses = features.reads + features.writes + features.readWrites;
  return text("{0} times a call over {1}",
              uses < 0.01 ? "under 0.01"
              : uses < 10 ? text("{0:F2}", uses)
                          : shortCount(std::min(uses, 1e18)),
              plural(features.size, "instruction"));
}

bool isInLoop(const FunctionAllocation &function, const Spill &spill, uint32_t loop) {
  uint32_t at = spill.loop;
  while (at != none && at != loop)
    at = function.loops[at].parent;
  return at == loop;
}

std::string describeCost(const FileEvictions &file, const FunctionEvictions &function,
                         uint32_t spill) {
  if (!function.hasFigures())
    return "";
  const bool isTime = file.code->snapshot.index->metric().isTime();
  const double frequency = function.allocation->spills[spill].frequency;
  return text(
      " It runs {0}, and takes {1} of the function{2}.",
      function.executions.empty()
          ? text("{0} times a call by the compiler's estimate",
                 frequency < 10 ? text("{0:F1}", frequency) : shortCount(std::min(frequency, 1e18)))
          : shortCount(function.executions[spill]) + " times",
      roughPercent(function.shares[spill], "about "),
      isTime ? text(" ({0})", duration(function.shares[spill] * function.total))
             : "'s instructions");
}

/// A variable that is assigned again, or is split, has several values that compete.
Words labelOfWinner(const FunctionEvictions &function, const Loss &loss, uint32_t victim) {
  const Words winner = labelOf(function, loss.eviction->winner.value);
  return winner.str() == labelOf(function, victim).str() ? "another value of " + winner : winner;
}

} // namespace

const char *nameOf(RangeFate fate) {
  return std::array{"reassigned", "split", "partly spilled", "rematerialised",
                    "spilled"}[size_t(fate)];
}

Words describeLoss(const FunctionEvictions &function, const Loss &loss) {
  const LiveRange &winner = loss.eviction->winner;
  const RangeFate fate = loss.victim->fate;
  return words("{0} took {1} from {2} at {3}, and that was then {4}.",
               labelOfWinner(function, loss, loss.victim->value).capitalized(),
               loss.eviction->registerName, labelOf(function, loss.victim->value),
               where(function, winner.hottestUse),
               fate == RangeFate::Reassigned       ? "given " + loss.victim->finalRegister
               : fate == RangeFate::Split          ? "split among other registers"
               : fate == RangeFate::Rematerialized ? "computed again where it is needed"
                                                   : nameOf(fate));
}

Words explainLoss(const FunctionEvictions &function, const Loss &loss, SaidOnce &once) {
  const LiveRange &winner = loss.eviction->winner;
  const LiveRange &victim = *loss.victim;
  std::vector<Words> reasons = {
      loss.eviction->isForHint
          ? "The winner is copied to or from that register, so having it saves a move."
      : std::isinf(winner.weight)
          ? "The winner is too short-lived to be spilled, so it must have a register."
          : words("By the compiler's estimate the winner is used {0}, and {1} {2}: a weight of "
                  "{3:F3} against {4:F3}.",
                  useOf(winner), labelOf(function, victim.value), useOf(victim), winner.weight,
                  victim.weight)};
  if (winner.features.inductionUpdates > 0)
    reasons.emplace_back("The winner is updated on each turn of a loop, which counts extra.");
  if (victim.features.isRematerializable)
    reasons.emplace_back("The victim can be computed again, which halves its weight.");
  if (victim.features.brokenHints)
    reasons.emplace_back("Moving the victim costs a copy.");
  std::erase_if(reasons, [&](const Words &reason) { return once(reason).empty(); });
  return Words::join(reasons, " ");
}

Words explainLoss(const FunctionEvictions &function, const Loss &loss) {
  SaidOnce once;
  return explainLoss(function, loss, once);
}

Words explainSpill(const FileEvictions &file, const FunctionEvictions &function, uint32_t index,
                   SaidOnce &once) {
  const FunctionAllocation &allocation = *function.allocation;
  const Spill &spill = allocation.spills[index];
  const std::vector<uint32_t> &calls = allocation.values[spill.value].calls;
  const Loss loss = lossBehind(allocation, spill);
  Words story = words("{0} is {1} here", labelOf(function, spill.value).capitalized(),
                      spill.isReload ? "reloaded" : "spilled");
  story +=
      loss.victim
          ? words(": {0} took {1} from it at {2}.", labelOfWinner(function, loss, spill.value),
                  loss.eviction->registerName, where(function, loss.eviction->winner.hottestUse))
          : ", since no register was free for it.";
  if (!coldCallsBehind(file, function, index).empty())
    story += once(
        words(" It has to outlive {0}, on a cold path. Without that, registers would be enough.",
              describeCalls(function, calls)));
  else if (spill.pressure.live > spill.pressure.available)
    story += once(text(" In this {0}, {1}.", spill.loop == none ? "block" : "loop",
                       describePressure(spill.pressure)));
  else if (!calls.empty())
    story += once(words(" It has to outlive {0}, and calls preserve few registers or none.",
                        describeCalls(function, calls)));
  return story + once(describeCost(file, function, index));
}

Words explainSpill(const FileEvictions &file, const FunctionEvictions &function, uint32_t index) {
  SaidOnce once;
  return explainSpill(file, function, index, once);
}

std::string summarizeSpills(llvm::ArrayRef<SpillFinding> spills) {
  std::vector<std::string> parts;
  for (const bool isReload : {true, false}) {
    llvm::MapVector<std::string, std::set<std::string>, std::map<std::string, unsigned>> byName;
    for (const auto &[function, index] : spills)
      if (const Spill &spill = function->allocation->spills[index]; spill.isReload == isReload) {
        const Value &value = function->allocation->values[spill.value];
        byName[!value.variable.empty()  ? printable(value.variable)
               : value.constant.empty() ? "temporary"
                                        : "constant"]
            .insert(value.variable.empty() ? std::to_string(value.origin) : value.part);
      }
    auto ranked = byName.takeVector();
    std::ranges::stable_partition(ranked,
                                  [](const auto &entry) { return entry.first != "temporary"; });
    std::vector<std::string> names;
    for (const auto &[name, members] : llvm::ArrayRef(ranked).take_front(2))
      names.push_back(members.size() > 1 ? text("{0} ×{1}", name, members.size()) : name);
    if (!names.empty())
      parts.push_back((isReload ? "reload " : "spill ") + llvm::join(names, ", ") +
                      (ranked.size() > 2 ? text(" +{0}", ranked.size() - 2) : ""));
  }
  return llvm::join(parts, " · ");
}

std::string countSpills(llvm::ArrayRef<SpillFinding> spills) {
  const size_t reloads = llvm::count_if(spills, [](const SpillFinding &found) {
    return found.function->allocation->spills[found.index].isReload;
  });
  return reloads == 0
             ? plural(spills.size(), "hot spill")
             : plural(reloads, "hot reload") +
                   (reloads < spills.size() ? ", " + plural(spills.size() - reloads, "hot spill")
                                            : "");
}

std::string describeLoop(const SpillFinding &loop) {
  const FunctionAllocation &allocation = *loop.function->allocation;
  const Pressure &tightest = *std::ranges::max_element(
      allocation.loops[loop.index].pressures, {}, [](const Pressure &pressure) {
        return double(pressure.live) / std::max(1U, pressure.available);
      });
  std::vector<SpillFinding> inside;
  for (const uint32_t spill : loop.function->hotSpills)
    if (isInLoop(allocation, allocation.spills[spill], loop.index))
      inside.push_back({loop.function, spill});
  return inside.empty()
             ? ""
             : text("This loop has {0}: {1}.", countSpills(inside), describePressure(tightest));
}

Words whatToDo(const FileEvictions &file, const FunctionEvictions &function) {
  if (function.hotSpills.empty())
    return "";
  double share = 0;
  for (const uint32_t spill : function.hotSpills)
    share += function.shares[spill];
  const uint32_t index = function.hotSpills.front();
  const Spill &spill = function.allocation->spills[index];
  const std::vector<uint32_t> &calls = function.allocation->values[spill.value].calls;
  const Words remedy =
      !coldCallsBehind(file, function, index).empty()
          ? words("Move {0} out of the hot code, or give its callee the attribute {1}",
                  describeCalls(function, calls), Words::code("preserve_most"))
      : spill.pressure.live > spill.pressure.available || calls.empty()
          ? words("Keep fewer values live at {0}, as by splitting the loop or unrolling less",
                  where(function, spill.place))
          : words("Hoist or inline {0}", describeCalls(function, calls));
  return words("{0}; or try {1}.{2}", remedy, Words::code("heatlens tune"),
               function.hasFigures() ? text(" Hot spill code takes {0} of the function.",
                                            roughPercent(share, "about "))
                                     : "");
}

std::vector<Words> storyOf(const FunctionEvictions &function, uint32_t value) {
  const FunctionAllocation &allocation = *function.allocation;
  const auto isIt = [&, &wanted = allocation.values[value]](uint32_t other) {
    return allocation.values[other].variable == wanted.variable &&
           function.names.ownLine(allocation.values[other].declaration) ==
               function.names.ownLine(wanted.declaration);
  };
  std::vector<Loss> losses;
  std::vector<Loss> wins;
  for (const Eviction &eviction : allocation.evictions)
    for (const LiveRange &victim : eviction.victims)
      if (isIt(victim.value) || isIt(eviction.winner.value))
        (isIt(victim.value) ? losses : wins).push_back({&eviction, &victim});
  std::vector<Words> story;
  for (const bool isReload : {false, true}) {
    constexpr size_t mostPlaces = 4;
    std::set<SourceSpot> spots;
    size_t count = 0;
    for (const Spill &spill : allocation.spills) {
      if (!isIt(spill.value) || spill.isReload != isReload)
        continue;
      ++count;
      if (spots.size() < mostPlaces)
        spots.insert(function.names.spotOf(spill.place));
    }
    std::vector<Words> places;
    for (const SourceSpot &spot : spots)
      places.push_back(where(spot));
    if (count)
      story.push_back(words("{0}, {1} {2}.", plural(count, isReload ? "reload" : "spill"),
                            spots.size() < mostPlaces ? "at" : "such as at",
                            Words::join(places, ", ")));
  }
  for (std::vector<Loss> *list : {&losses, &wins}) {
    std::ranges::stable_sort(*list, std::greater(), [](const Loss &loss) {
      return std::pair(loss.victim->fate > RangeFate::Split,
                       loss.victim->features.hottestFrequency);
    });
    if (!list->empty())
      story.push_back(words(
          "{0} {1}{2}", describeLoss(function, list->front()), explainLoss(function, list->front()),
          list->size() > 1 ? text(" It {0} {1:N} times in all.",
                                  list == &losses ? "was evicted" : "evicted others", list->size())
                           : ""));
  }
  return story;
}

} // namespace heatlens
