#include "providers/loops/cause_finder.h"

#include "providers/loops/instruction_kinds.h"

namespace heatlens {
namespace {

/// A call of the user's that runs no more counts as a part of its caller, as if it were inlined.
constexpr double mostInstructionsOfSmallCall = 300;
/// With fewer traced instructions, a rate of misses is a matter of chance.
constexpr uint64_t fewestSeen = 500;
/// Of the executed instructions. The ways that no trace took are assumed to be like the others.
constexpr double leastSeenShare = 0.6;

} // namespace

CauseFinder::CauseFinder(const CpuModel &model, const CountedCode &code,
                         const InstructionTimes &times, const std::set<uint32_t> &blocks,
                         Calls calls, double cyclesPerWeight)
    : model_(model), code_(code), times_(times), calls_(calls), cyclesPerWeight_(cyclesPerWeight) {
  for (const uint32_t id : blocks) {
    Block &block = blocks_.emplace_back();
    for (uint32_t at = code.graph.blocks[id].begin; at < code.graph.blocks[id].end; ++at)
      add(at, block);
  }
}

bool CauseFinder::callsSmallFunction(uint32_t at) const {
  const SimulatedInstruction *call = code_.simulatedAt(at);
  // Under recursion only the innermost frame has the time of its call.
  return call && call->callsOwnCode && !call->callee.cycles.empty() &&
         call->callee.instructions <= mostInstructionsOfSmallCall && times_.under[at] > 0;
}

void CauseFinder::add(uint32_t at, Block &block) {
  const bool isCall = code_.instructions[at].flow == Instruction::Flow::Call;
  const double own = times_.own[at] * cyclesPerWeight_;
  if (!isCall || calls_ == Calls::Included) {
    const double kernel = times_.inKernel[at] * cyclesPerWeight_;
    const double under = std::max(0.0, times_.under[at] * cyclesPerWeight_ - kernel);
    measured_.kernel += kernel;
    inPageFaults_ += times_.inPageFaults[at] * cyclesPerWeight_;
    nominate(Cause::Kernel, at, kernel);
    if (isCall && callsSmallFunction(at)) {
      measured_.own += under;
      block.measured += under;
      addSimulated(at, code_.simulatedAt(at)->callee, /*isInCallee=*/true, block);
    } else {
      measured_.calls += under;
      nominate(Cause::Calls, at, under);
    }
  }
  if (isAtomic(model_, code_.instructions, at)) {
    measured_.atomics += own;
    nominate(Cause::Atomics, at, own);
    return;
  }
  measured_.own += own;
  block.measured += own;
  const double executions = code_.frequencyOf(at);
  executed_ += executions;
  double excess = own;
  if (const SimulatedInstruction *simulated = code_.simulatedAt(at)) {
    executedAndSeen_ += executions;
    seen_ += simulated->seen;
    addSimulated(at, simulated->own, /*isInCallee=*/false, block);
    nominate(Cause::StoreToLoad, at, executions * simulated->storeDelay);
    excess -= code_.counted ? executions * simulated->own.cycles[AllWithNearMemory] : 0;
  } else {
    nominate(Cause::Core, at, code_.simulated.empty() ? own : 0);
  }
  nominate(Cause::Unknown, at, excess);
}

void CauseFinder::addSimulated(uint32_t at, const SimulatedCosts &costs, bool isInCallee,
                               Block &block) {
  // About how much longer it takes than a miss that the second cache serves.
  constexpr double weightOfFarMiss = 10;
  // A miss that was prefetched costs about this much less.
  constexpr double savedByPrefetch = 0.9;
  const double executions = code_.frequencyOf(at);
  for (auto [sum, cycles] : llvm::zip(block.simulated, costs.cycles))
    sum += executions * cycles;
  const double unforeseen = isInCallee ? 1 : 1 - savedByPrefetch * code_.simulatedAt(at)->foreseen;
  nominate(Cause::Core, at, executions * costs.cycles[CoreAlone], isInCallee);
  nominate(Cause::Branches, at, executions * costs.mispredictions, isInCallee);
  nominate(Cause::Memory, at,
           executions * unforeseen *
               (costs.firstCacheMisses + weightOfFarMiss * costs.secondCacheMisses),
           isInCallee);
  if (isInCallee)
    nominate(Cause::StoreToLoad, at,
             executions * (costs.cycles[WithStores] - costs.cycles[CoreAlone]), true);
}

void CauseFinder::nominate(Cause cause, uint32_t at, double weight, bool isInCallee) {
  if (weight <= culpritWeights_[size_t(cause)])
    return;
  culpritWeights_[size_t(cause)] = weight;
  culprits_[size_t(cause)] = {at, isInCallee};
}

bool CauseFinder::isSimulated() const {
  return seen_ >= fewestSeen && executedAndSeen_ >= leastSeenShare * executed_;
}

double CauseFinder::executionsPerRate() const {
  double simulated = 0;
  for (const Block &block : blocks_)
    simulated += block.simulated[AllWithLikelyMemory];
  return isSimulated() && simulated > 0 ? measured_.own / simulated : 0;
}

Causes CauseFinder::find(double modelledCore) const {
  TimeEvidence evidence = measured_;
  evidence.modelledCore = modelledCore;
  if (isSimulated()) {
    const double scale = code_.counted ? executed_ / executedAndSeen_ : executionsPerRate();
    Scenarios &sums = evidence.simulated.emplace();
    for (const Block &block : blocks_) {
      for (auto [sum, cycles] : llvm::zip(sums, block.simulated))
        sum += scale * cycles;
      const double near = scale * block.simulated[AllWithNearMemory];
      const double range = scale * block.simulated[AllWithFarMemory] - near;
      // Without counts, the simulation's own guess is all there is.
      const double seen = code_.counted ? block.measured - near
                                        : scale * block.simulated[AllWithLikelyMemory] - near;
      evidence.seenOfFarMemory += std::clamp(seen, 0.0, std::max(0.0, farthestMemory * range));
    }
  }
  Causes causes = {breakDown(evidence), culprits_,
                   measured_.kernel > 0 ? inPageFaults_ / measured_.kernel : 0, isSimulated()};
  for (Causes::Culprit &culprit : causes.culprits)
    if (const SimulatedInstruction *simulated =
            culprit.row == none ? nullptr : code_.simulatedAt(culprit.row))
      culprit.simulated = *simulated;
  return causes;
}

} // namespace heatlens
