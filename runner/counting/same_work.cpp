#include "runner/counting/same_work.h"

#include "indexer/profile/names.h"
#include "indexer/recording/stacks.h"
#include "indexer/support/units.h"

namespace heatlens {
namespace {

// In nanoseconds.
constexpr double shortestTelling = 50e6;

double timeOfOneRun(const ProfileIndex &timed) {
  return double(timed.info().totalSamples) / std::max(1U, timed.recording().runs);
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

} // namespace

Uncounted::Uncounted(const ProfileIndex &timed, const ExactCounts &counts) {
  std::map<std::pair<llvm::StringRef, uint64_t>, const CountedFunction *> counted;
  for (const CountedModule &module : counts.modules)
    for (const CountedFunction &function : module.functions)
      counted[{stemOf(function.name), function.size}] = &function;

  // A few samples say little.
  double total = 20.0 * double(timed.info().totalSamples) / double(timed.info().recordedSamples);
  double most = 0;
  for (const RecordedSymbol &symbol : timed.recording().symbols) {
    if (const RecordedModule &module = timed.recording().modules[symbol.module];
        !module.path.starts_with('/') || isSystemFile(module.path) || symbol.size == 0 ||
        symbol.name.ends_with("@plt"))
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
  functions /= total;
  blocks /= total;
}

bool mayGoByTheClock(const ProfileIndex &timed, const CountedRun &counted) {
  // In nanoseconds. No atomic counter takes less.
  constexpr double leastForCounter = 2;
  const double first = timeOfOneRun(timed);
  const double second = counted.ending.cpuSeconds * 1e9;
  const bool isSlowedDown =
      !counted.isSameAtAnySpeed && (counted.counts.engine != "BOLT" ||
                                    totalsOf(counted.counts).jumps * leastForCounter > second / 12);
  return first > shortestTelling && second < first * (isSlowedDown ? 1.08 : 0.6);
}

bool haveSameTotals(const ExactCounts &one, const ExactCounts &other) {
  const double instructions = totalsOf(one).instructions;
  return std::abs(totalsOf(other).instructions - instructions) < 0.001 * instructions;
}

std::string signOfOtherWork(const ProfileIndex &timed, const CountedRun &counted) {
  const bool isBolt = counted.counts.engine == "BOLT";
  const Uncounted uncounted(timed, counted.counts);
  if (const double share = uncounted.blocks + (isBolt ? 0 : uncounted.functions); share > 0.05)
    return text("{0} of the first one's time is in code that the second never ran, as in {1}",
                percent(share), uncounted.example);

  const double first = timeOfOneRun(timed);
  const Totals totals = totalsOf(counted.counts);
  // In nanoseconds. No CPU does more.
  constexpr double leastForInstruction = 0.025;
  if (totals.instructions * leastForInstruction > std::max(first, shortestTelling))
    return text("the second ran {0} instructions, too many for the {1} of the first",
                shortCount(totals.instructions), duration(first));
  if (mayGoByTheClock(timed, counted))
    return text("the first took {0}, and the second only {1} although counting slows it, as if the "
                "program goes by the clock",
                duration(first), duration(counted.ending.cpuSeconds * 1e9));
  return "";
}

} // namespace heatlens
