#include "providers/tuning/policy_search.h"

#include "indexer/names/names.h"
#include "indexer/support/parallel.h"

#include <random>

namespace heatlens {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// The same on every machine, so that a seed gives the same candidates everywhere.
constexpr size_t batches = 2;
constexpr size_t batchSize = 12;

class Evolution {
public:
  Evolution(TunedFunction &result, uint64_t seed) : result_(result), random_(seed) {}

  /// Returns whether it found a better one.
  bool runGeneration(const Progress &progress) {
    const double before = bestCost();
    std::array<Replay, batches> requests;
    for (Replay &request : requests) {
      request.needsCode = false;
      while (request.candidates.size() < batchSize)
        request.candidates.push_back(draw());
    }
    std::array<CodePointer, batches> units;
    forEachInParallel(batches, [&](size_t batch, unsigned) {
      units[batch] = result_.executed->compile(requests[batch], progress);
    });
    for (const auto &[request, unit] : llvm::zip(requests, units))
      for (const auto &[weights, blocks] :
           llvm::zip(request.candidates, unit->compiled->candidates))
        add(weights, blocks);
    return bestCost() < before;
  }

private:
  double bestCost() const {
    return (result_.best.empty() ? result_.executed->before : result_.best.front().work).cost();
  }

  bool chance(double probability) { return std::bernoulli_distribution(probability)(random_); }

  std::vector<double> draw() {
    constexpr size_t firstRandom = 48;
    const bool varies = !result_.best.empty() && result_.tried >= firstRandom && chance(0.7);
    std::vector<double> weights(policyFeatures.size());
    if (varies)
      weights = result_.candidate(std::geometric_distribution<size_t>(0.35)(random_)).weights;
    std::normal_distribution<double> step(0, std::array{0.15, 0.5, 1.5}[random_() % 3]);
    const size_t forced = random_() % weights.size();
    for (auto [feature, weight] : llvm::enumerate(weights))
      if (feature == forced || chance(varies ? 0.15 : 0.3))
        weight = varies && chance(0.15) ? 0 : std::round(100 * (weight + step(random_))) / 100;
    return weights;
  }

  void add(const std::vector<double> &weights, llvm::ArrayRef<FinalBlock> blocks) {
    constexpr size_t mostKept = 12;
    constexpr double leastGain = 0.002;
    ++result_.tried;
    result_.rejected += blocks.empty();
    if (blocks.empty())
      return;
    const Work work = result_.executed->of(blocks);
    const Work &before = result_.executed->before;
    const auto costOf = [](const Candidate &candidate) { return candidate.work.cost(); };
    std::vector<Candidate> &best = result_.best;
    if (work.cost() > (1 - leastGain) * before.cost() || work.instructions >= before.instructions ||
        llvm::is_contained(llvm::map_range(best, costOf), work.cost()))
      return;
    best.insert(std::ranges::upper_bound(best, work.cost(), {}, costOf), {weights, work});
    best.resize(std::min(best.size(), mostKept));
  }

  TunedFunction &result_;
  std::mt19937_64 random_;
};

} // namespace

FunctionPolicy TunedFunction::policy(size_t rank) const {
  const FunctionEvictions &function = executed->function;
  return {function.allocation->name,
          function.allocation->isLocal
              ? llvm::sys::path::filename(function.unit->compiled->files.front()).str()
              : "",
          candidate(rank).weights};
}

std::vector<ValueChange> TunedFunction::changes(size_t rank, const Progress &progress) const {
  std::map<std::string, ValueChange> byLabel;
  const auto add = [&](const FunctionAllocation &allocation, const ValueNames &names,
                       double ValueChange::*side) {
    for (const Spill &spill : allocation.spills)
      if (!allocation.values[spill.value].variable.empty())
        byLabel[names.nameOf(spill.value).text].*side += executed->countOf(spill);
  };
  add(*executed->function.allocation, executed->function.names, &ValueChange::before);
  const CodePointer unit = executed->compile({.policies = {policy(rank)}}, progress);
  if (const FunctionAllocation *after = executed->allocationIn(*unit))
    add(*after, {*executed->file.code, *unit, *after}, &ValueChange::after);

  std::vector<ValueChange> large;
  for (const auto &[label, change] : byLabel)
    if (std::abs(change.after - change.before) > executed->before.instructions / 1000)
      large.push_back({label, change.before, change.after});
  std::ranges::stable_sort(large, {},
                           [](const ValueChange &change) { return change.after - change.before; });
  return large;
}

std::vector<const FunctionEvictions *> worthTuning(const FileEvictions &file) {
  constexpr size_t mostFunctions = 4;
  std::vector<const FunctionEvictions *> functions;
  for (const FunctionEvictions &function : file.functions)
    if (functions.size() < mostFunctions && !function.allocation->evictions.empty() &&
        function.measuredCost > (functions.empty() ? 0 : functions.front()->measuredCost / 20))
      functions.push_back(&function);
  return functions;
}

std::vector<TunedFunction> searchPolicies(const FileEvictions &file,
                                          llvm::ArrayRef<const FunctionEvictions *> functions,
                                          const SearchOptions &options, const Progress &progress) {
  constexpr size_t mostFruitless = 15;
  const Clock::time_point start = Clock::now();
  const auto elapsed = [&] { return Seconds(Clock::now() - start).count(); };
  double costLeft = 0;
  for (const FunctionEvictions *function : functions)
    costLeft += 1 + function->measuredCost;

  // The costliest comes last, and so gets the time that the others did not need.
  std::vector<TunedFunction> results(functions.size());
  for (auto [function, result] : llvm::zip(llvm::reverse(functions), llvm::reverse(results))) {
    const double end =
        elapsed() + (options.seconds - elapsed()) * (1 + function->measuredCost) / costLeft;
    costLeft -= 1 + function->measuredCost;
    result.executed = std::make_shared<const ExecutedWork>(file, *function, progress);
    Evolution evolution(result, options.seed);
    for (size_t fruitless = 0;
         result.tried == 0 || (elapsed() < end && fruitless < mostFruitless);) {
      progress.report("Tuning " + shortName(displayNameOf(function->allocation->name), 30),
                      std::min(elapsed(), options.seconds), options.seconds);
      fruitless = evolution.runGeneration(progress) ? 0 : fruitless + 1;
    }
  }
  return results;
}

std::vector<FunctionPolicy> policiesOf(llvm::ArrayRef<TunedFunction> functions, size_t rank) {
  std::vector<FunctionPolicy> policies;
  for (const TunedFunction &function : functions)
    if (!function.best.empty())
      policies.push_back(function.policy(rank));
  return policies;
}

} // namespace heatlens
