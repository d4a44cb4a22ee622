#include "runner/counting/same_work.h"

#include "indexer/names/names.h"
#include "indexer/support/own_code.h"
#include "indexer/support/units.h"

namespace heatlens {
namespace {

// In nanoseconds.
constexpr double shortestTelling = 50e6;
// The times of equal runs mostly differ by less, even with the stops of tracing.
constexpr double usualSpread = 1.25;

double timeOfOneRun(const ProfileIndex &timed) {
  return double(timed.info().totalSamples + timed.recording().notSampled) /
         std::max(1U, timed.recording().runs);
}

struct Totals {
  double instructions = 0;
  double jumps = 0;
};

Totals totalsOf(const ExactCounts &counts) {
  Totals totals;
  for (const CountedModule &module : counts.modules)
    for (const CountedFunction &function : module.functions) {
      totals.instructions += double(function.instructions);
      for (const CountedSpan &jump : function.jumps)
        totals.jumps += double(jump.count);
    }
  return totals;
}

bool hasRun(const CountedFunction &function, uint64_t offset) {
  const auto run =
      std::ranges::lower_bound(function.runs, function.address + offset, {}, &CountedSpan::to);
  // BOLT has no counts for padding, which is shorter than this.
  constexpr uint64_t padding = 16;
  return run != function.runs.end() && run->from < function.address + offset + padding;
}

bool isSameAtAnySpeed(const WorkEvidence &evidence) {
  return std::abs(evidence.recount - 1) < 0.001;
}

/// The longer of the two runs of the unchanged program, over the shorter. 1 if they cannot tell.
double spreadOfTimes(const WorkEvidence &evidence) {
  const auto [shorter, longer] = std::minmax(evidence.timedRun, evidence.tracedRun);
  return shorter > 0 && longer > shortestTelling && !evidence.hasThreads
             ? longer / std::max(shorter, shortestTelling)
             : 1;
}

} // namespace

Uncounted::Uncounted(const ProfileIndex &timed, const ExactCounts &counts) {
  std::map<std::pair<llvm::StringRef, uint64_t>, const CountedFunction *> counted;
  for (const CountedModule &module : counts.modules)
    for (const CountedFunction &function : module.functions)
      counted[{stemOf(function.name), function.size}] = &function;

  // A few samples say little.
  const double doubt =
      20.0 * double(timed.info().totalSamples) / double(timed.info().recordedSamples);
  double total = 0;
  double most = 0;
  for (const RecordedSymbol &symbol : timed.recording().symbols) {
    if (const RecordedModule &module = timed.recording().modules[symbol.module];
        !module.path.starts_with('/') || isSystemFile(module.path) || symbol.size == 0 ||
        stemOf(symbol.name).ends_with("@plt"))
      continue;
    const CountedFunction *function = nullptr;
    for (const llvm::StringRef name : foldedNames(symbol.name))
      if (const auto found = counted.find({stemOf(name), symbol.size}); found != counted.end())
        function = found->second;
    double missing = 0;
    for (const auto &[offset, weight] : symbol.instructions)
      missing += function && hasRun(*function, offset) ? 0 : double(weight);
    (function ? blocks : functions) += missing;
    total += double(symbol.weight);
    if (missing > std::exchange(most, std::max(most, missing)))
      example = displayNameOf(symbol.name);
  }
  functionsAsSampled = functions / std::max(1.0, total);
  functions /= total + doubt;
  blocks /= total + doubt;
}

WorkEvidence WorkEvidence::of(const ProfileIndex &timed, const CountedRun &counted,
                              double tracedRun) {
  const Uncounted uncounted(timed, counted.counts);
  const Totals totals = totalsOf(counted.counts);
  // The other engines leave out whole functions that they cannot rewrite.
  const bool seesAllFunctions = counted.counts.engine == Engine::Callgrind;
  return {.timedRun = timeOfOneRun(timed),
          .countedRun = counted.ending.cpuSeconds * 1e9,
          .engine = counted.counts.engine,
          .instructions = totals.instructions,
          .jumps = totals.jumps,
          .recount = counted.recount,
          .tracedRun = tracedRun,
          .hasThreads = timed.recording().threads.size() > timed.recording().runs,
          .neverRan = uncounted.blocks + (seesAllFunctions ? uncounted.functions : 0),
          .example = uncounted.example};
}

bool mayGoByTheClock(const WorkEvidence &evidence) {
  // In nanoseconds. No atomic counter takes less.
  constexpr double leastForCounter = 2;
  const bool isSlowedDown =
      !isSameAtAnySpeed(evidence) && (evidence.engine == Engine::Callgrind ||
                                      evidence.jumps * leastForCounter > evidence.countedRun / 12);
  return evidence.timedRun > shortestTelling &&
         evidence.countedRun < evidence.timedRun * (isSlowedDown ? 1.08 : 0.5);
}

bool needsRecount(const WorkEvidence &evidence) {
  // In nanoseconds. A busy neighbour can slow all of a shorter run, and so hide that it did less.
  constexpr double shortestSteady = 500e6;
  return evidence.timedRun < shortestSteady || evidence.hasThreads || mayGoByTheClock(evidence) ||
         spreadOfTimes(evidence) > usualSpread;
}

std::optional<Problem> signOfOtherWork(const WorkEvidence &evidence) {
  using enum Problem::Code;
  // A few samples land beside the code that ran.
  constexpr double mostStray = 0.05;
  // In nanoseconds. No CPU does more.
  constexpr double leastForInstruction = 0.025;
  if (evidence.neverRan > mostStray)
    return Problem::warning(RanOtherCode, evidence.example, evidence.neverRan);
  if (evidence.instructions * leastForInstruction > std::max(evidence.timedRun, shortestTelling))
    return Problem::warning(RanTooManyInstructions, evidence.instructions, evidence.timedRun);
  if (mayGoByTheClock(evidence))
    return Problem::warning(isSameAtAnySpeed(evidence) ? TimesVary : WentByTheClock,
                            evidence.timedRun, evidence.countedRun);
  // Threads, seeds and addresses move the counts a little.
  constexpr double mostDrift = 0.05;
  if (evidence.recount > 0 && std::abs(evidence.recount - 1) > mostDrift)
    return Problem::warning(CountsVary, evidence.recount);
  // A busy neighbour can halve a core's speed. A first run may also be the only one that differs.
  constexpr double mostNoise = 2.2;
  if (spreadOfTimes(evidence) > mostNoise)
    return Problem::warning(TimesVary, evidence.timedRun, evidence.tracedRun);
  return std::nullopt;
}

bool needsRetiming(const WorkEvidence &evidence) {
  const std::optional<Problem> sign = signOfOtherWork(evidence);
  return sign && sign->code == Problem::Code::TimesVary && evidence.recount > 0;
}

bool repeatsTimedRun(const WorkEvidence &evidence, double laterRun) {
  const auto [shorter, longer] = std::minmax(evidence.timedRun, laterRun);
  return longer < shorter * usualSpread;
}

double instructionsIn(const ExactCounts &counts) { return totalsOf(counts).instructions; }

} // namespace heatlens
