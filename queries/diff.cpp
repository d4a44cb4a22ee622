#include "queries/diff.h"

namespace heatlens {
namespace {

GateVerdict::Obstacle obstacleTo(const DiffAnswer &diff, const Gate &gate) {
  using enum GateVerdict::Obstacle;
  const Comparison &comparison = *diff.comparison;
  const std::optional<Unlikeness> &unlikeness = comparison.judge.unlikeness();
  // Exact counts do not depend on what could be sampled.
  if (unlikeness && (gate.share || gate.time ||
                     ((gate.instructions || gate.allocations) && !unlikeness->isOnlyOfSampling())))
    return Unlike;
  if (gate.time && !comparison.judge.hasTimes())
    return NoTimes;
  if (gate.time && comparison.isOtherProgram)
    return OtherProgram;
  if (gate.instructions && !diff.instructions)
    return NoCounts;
  if (gate.instructions && diff.instructions->baseEngine != diff.instructions->engine)
    return OtherEngines;
  if (gate.allocations && !diff.allocations)
    return NoAllocations;
  return None;
}

const FunctionChange *mostGrownShare(const Comparison &comparison, double mostPoints) {
  const FunctionChange *worst = nullptr;
  for (const FunctionChange &change : comparison.functions)
    if (change.isSignificant && change.difference() * 100 > mostPoints &&
        (!worst || change.difference() > worst->difference()))
      worst = &change;
  return worst;
}

std::optional<AllocationChange> allocationChangeOf(const Comparison &comparison) {
  const Recording &base = comparison.base.index->recording();
  const Recording &current = comparison.current.index->recording();
  const std::optional<Unlikeness> &unlikeness = comparison.judge.unlikeness();
  if (!base.allocations.isKnown() || base.allocations.origin != current.allocations.origin ||
      (unlikeness && !unlikeness->isOnlyOfSampling()))
    return std::nullopt;
  const auto countsOf = [&](uint64_t AllocationCounts::*amount) {
    return InstructionChange::Counts{base.allocations.total().*amount / std::max(1U, base.runs),
                                     current.allocations.total().*amount /
                                         std::max(1U, current.runs)};
  };
  return AllocationChange{countsOf(&AllocationCounts::count), countsOf(&AllocationCounts::bytes),
                          base.allocations.isSampled || current.allocations.isSampled};
}

bool allocatesMore(const AllocationChange &change, double mostPercent) {
  // Sampled totals of the same work differ by about a tenth of this.
  const double allowed = 1 + mostPercent / 100 + (change.isSampled ? 0.005 : 0);
  return llvm::any_of(std::array{change.count, change.bytes}, [&](const auto &counts) {
    return double(counts.after) > double(counts.before) * allowed;
  });
}

} // namespace

DiffAnswer askDiff(std::shared_ptr<const Comparison> comparison, const Progress &progress) {
  const ProfileIndex &base = *comparison->base.index;
  const ProfileIndex &current = *comparison->current.index;
  DiffAnswer diff = {.lines = changedLines(*comparison, progress),
                     .instructions = InstructionChange::between(base, current),
                     .allocations = allocationChangeOf(*comparison)};
  if (!current.metric().isAdditive())
    diff.overlap = overlapOf(base, current, progress);
  // A rebuild since the base is what a comparison is for.
  for (const Problem &problem : comparison->base.sources->problems())
    if (problem.severity != Problem::Severity::Info)
      diff.problems.push_back(Problem::of(problem.severity, Problem::Code::InBase, problem));
  llvm::append_range(diff.problems, comparison->current.sources->problems());
  llvm::append_range(diff.problems, comparison->problems);
  diff.comparison = std::move(comparison);
  return diff;
}

GateVerdict judge(const DiffAnswer &diff, const Gate &gate) {
  GateVerdict verdict = {obstacleTo(diff, gate)};
  if (verdict.obstacle != GateVerdict::Obstacle::None)
    return verdict;
  const Comparison &comparison = *diff.comparison;
  if (gate.share)
    verdict.grownShare = mostGrownShare(comparison, *gate.share);
  if (gate.time) {
    const auto &interval = comparison.program.interval;
    verdict.isProgramSlower = interval && interval->first > 1 + *gate.time / 100;
    verdict.isSlowerByWallTime = comparison.wall && comparison.wall->isSlowerBy(*gate.time / 100);
    verdict.slowerFunctions = comparison.slowerFunctions(*gate.time / 100);
  }
  if (gate.instructions) {
    const auto [before, after] = diff.instructions->program;
    verdict.hasMoreInstructions = double(after) > double(before) * (1 + *gate.instructions / 100);
  }
  verdict.allocatesMore = gate.allocations && allocatesMore(*diff.allocations, *gate.allocations);
  return verdict;
}

} // namespace heatlens
