#include "providers/loops/loop_diagnosis.h"

#include "providers/cpu/simulation.h"
#include "providers/loops/instruction_kinds.h"

namespace heatlens {
namespace {

/// With fewer, a time is off by a third or more.
constexpr double fewestSamples = 10;

} // namespace

LoopDiagnosis::LoopDiagnosis(const CpuModel &model, const CountedCode &code,
                             const ProfileIndex &index, const Progress &progress)
    : loops(code.graph.loops()), model_(model), code_(code), index_(index), progress_(progress),
      times_(code) {}

std::vector<uint32_t> LoopDiagnosis::instructionsOf(const std::set<uint32_t> &blocks) const {
  std::vector<uint32_t> instructions;
  for (const uint32_t block : blocks)
    llvm::append_range(instructions,
                       llvm::seq(code_.graph.blocks[block].begin, code_.graph.blocks[block].end));
  return instructions;
}

double LoopDiagnosis::samplesIn(double time) const {
  const ProfileInfo &info = index_.info();
  return time * double(info.recordedSamples) / double(std::max<uint64_t>(1, info.totalSamples));
}

double LoopDiagnosis::timeOf(const std::set<uint32_t> &blocks) const {
  double time = 0;
  for (const uint32_t at : instructionsOf(blocks))
    time += times_.own[at] + times_.under[at];
  return time;
}

double LoopDiagnosis::selfTimeOf(const std::set<uint32_t> &blocks) const {
  double time = 0;
  for (const uint32_t at : instructionsOf(blocks))
    time += times_.own[at] +
            (code_.instructions[at].flow == Instruction::Flow::Call ? 0 : times_.under[at]);
  return time;
}

std::set<uint32_t> LoopDiagnosis::ownBlocksOf(const FlowGraph::Loop &loop) const {
  std::set<uint32_t> own = loop.blocks;
  for (const FlowGraph::Loop &inner : loops)
    if (inner.blocks.size() < loop.blocks.size() && loop.blocks.contains(inner.header) &&
        !inner.blocks.contains(loop.header))
      for (const uint32_t block : inner.blocks)
        own.erase(block);
  return own;
}

std::set<uint32_t> LoopDiagnosis::blocksOutsideLoops() const {
  const auto all = llvm::seq<uint32_t>(code_.graph.blocks.size());
  std::set<uint32_t> outside(all.begin(), all.end());
  for (const FlowGraph::Loop &loop : loops)
    for (const uint32_t block : loop.blocks)
      outside.erase(block);
  return outside;
}

std::optional<LoopMeasurement> LoopDiagnosis::measure(const FlowGraph::Loop &loop) const {
  double iterations = 0;
  uint64_t entries = 0;
  for (const uint32_t id : loop.blocks) {
    const FlowGraph::Block &block = code_.graph.blocks[id];
    if (loop.isThreaded ? block.jumpsIndirectly : id == loop.header)
      iterations += code_.frequencyOf(loop.isThreaded ? block.end - 1 : block.begin);
    for (const uint32_t before : block.predecessors)
      entries += !code_.counted || loop.blocks.contains(before) ? 0 : code_.edgeCount(before, id);
  }
  if (iterations == 0)
    return std::nullopt;
  LoopMeasurement result = measure(loop.blocks, ownBlocksOf(loop), iterations, &loop);
  result.entries = entries;
  // In a shorter loop, one start overlaps with the next, so no chain or port of its own is the
  // limit.
  constexpr uint64_t fewestTripsForBound = 8;
  if (result.iterations < fewestTripsForBound * entries)
    result.bound.reset();
  return result;
}

std::optional<LoopMeasurement> LoopDiagnosis::measureOutsideLoops() const {
  const std::set<uint32_t> blocks = blocksOutsideLoops();
  const double calls = code_.frequencyOf(0);
  if (calls == 0 || !blocks.contains(0))
    return std::nullopt;
  return measure(blocks, blocks, calls, nullptr);
}

LoopMeasurement LoopDiagnosis::measure(const std::set<uint32_t> &blocks,
                                       const std::set<uint32_t> &own, double iterations,
                                       const FlowGraph::Loop *loop) const {
  const Recording &recording = index_.recording();
  const double time = timeOf(blocks);
  const double selfTime = selfTimeOf(own);
  LoopMeasurement result = {.iterations = code_.counted ? uint64_t(iterations) : 0,
                            .isCounted = code_.counted != nullptr,
                            .share = index_.info().shareOf(time),
                            .selfShare = index_.info().shareOf(selfTime),
                            .isInherited = timeOf(own) < time / 2};
  if (!recording.counted.measuresCycles() || samplesIn(time) < fewestSamples)
    return result;
  const double cyclesPerWeight = recording.counted.cyclesPerNanosecond / recording.runs;
  const CauseFinder whole(model_, code_, times_, blocks, CauseFinder::Calls::Included,
                          cyclesPerWeight);
  const Ideal ideal = loop ? idealOf(*loop, own, iterations) : Ideal{cyclesOnPorts(own)};
  result.nanoseconds = time / recording.runs;
  result.idealCycles = ideal.cycles / iterations;
  result.bound = ideal.bound;
  describeCore(own, result);
  const double modelled = code_.counted ? ideal.cycles : 0;
  result.causes = whole.find(own.size() == blocks.size() ? modelled : 0);
  if (samplesIn(selfTime) >= fewestSamples)
    result.selfCauses =
        CauseFinder(model_, code_, times_, own, CauseFinder::Calls::LeftOut, cyclesPerWeight)
            .find(modelled);

  if (code_.counted) {
    result.error = std::hypot(1 / std::sqrt(samplesIn(time)), recording.counted.clockError);
  } else if (samplesIn(whole.ownCycles() / cyclesPerWeight) >= fewestSamples) {
    iterations *= whole.executionsPerRate();
    result.iterations = uint64_t(iterations);
  }
  result.cycles = result.iterations > 0 ? whole.cycles() / iterations : 0;
  return result;
}

std::optional<Breakdown> LoopDiagnosis::breakDownLibraryCall(uint32_t at) const {
  const Recording &recording = index_.recording();
  const SimulatedInstruction *call = code_.simulatedAt(at);
  const double time = times_.under[at] - times_.inKernel[at];
  if (!call || call->callsOwnCode || call->callee.cycles.empty() || !code_.counted ||
      !recording.counted.measuresCycles() || samplesIn(time) < fewestSamples)
    return std::nullopt;
  TimeEvidence evidence = {.own = time * recording.counted.cyclesPerNanosecond / recording.runs /
                                  std::max(1.0, code_.frequencyOf(at))};
  auto &cycles = evidence.simulated.emplace();
  std::copy_n(call->callee.cycles.begin(), cycles.size(), cycles.begin());
  // The samples do not tell where in it the time goes, so the simulation's own guess is taken.
  evidence.seenOfFarMemory = cycles[AllWithLikelyMemory] - cycles[AllWithNearMemory];
  return breakDown(evidence);
}

double LoopDiagnosis::cyclesOnPorts(const std::set<uint32_t> &blocks) const {
  InstructionReader reader(model_);
  std::map<unsigned, std::optional<InstructionCost>> costs;
  std::vector<double> pressure(model_.resources.size());
  double uops = 0;
  for (const uint32_t at : instructionsOf(blocks)) {
    const double frequency = code_.frequencyOf(at);
    if (frequency == 0)
      continue;
    const auto [cost, isNew] = costs.try_emplace(reader.read(code_.instructions[at]));
    if (isNew)
      cost->second = reader.cost();
    if (!cost->second)
      continue;
    uops += frequency * cost->second->uops;
    for (auto [sum, cycles] : llvm::zip(pressure, cost->second->pressure))
      sum += frequency * cycles;
  }
  return std::max(*llvm::max_element(pressure), uops / model_.schedule.IssueWidth);
}

// Ports and dispatch are of all ways through the loop, and the chain is of the hottest.
LoopDiagnosis::Ideal LoopDiagnosis::idealOf(const FlowGraph::Loop &loop,
                                            const std::set<uint32_t> &own,
                                            double iterations) const {
  constexpr size_t longestPath = 2000;
  // With this much of the iterations on one way, that way's limit is the loop's.
  constexpr double onePathShare = 0.9;
  std::vector<double> weights;
  for (const FlowGraph::Block &block : code_.graph.blocks)
    weights.push_back(code_.frequencyOf(block.end - 1));
  LoopTiming path;
  double pathShare = 1;
  for (const uint32_t block : code_.graph.hotPath(loop, weights)) {
    llvm::append_range(path.instructions, instructionsOf({block}));
    pathShare = std::min(pathShare, own.contains(block) ? weights[block] / iterations : 0);
  }
  if (!path.instructions.empty() && path.instructions.size() <= longestPath)
    simulate(model_, code_.instructions, nullptr, path, progress_);
  // An even spread over the ports is worse than what the pipeline finds.
  if (pathShare < onePathShare || path.cyclesPerIteration == 0)
    return {std::max({iterations, cyclesOnPorts(own), iterations * pathShare * path.chainCycles})};
  const bool hasOneLimit = !path.limit.isMixed && !path.limit.is(LoopLimit::Kind::Unknown);
  return {iterations * std::max(1.0, path.cyclesPerIteration),
          hasOneLimit ? std::optional(path.limit) : std::nullopt};
}

void LoopDiagnosis::describeCore(const std::set<uint32_t> &own, LoopMeasurement &result) const {
  // Samples spread to the instructions around a division, so this much already means most.
  constexpr double shareOfDivider = 0.4;
  double packed = 0;
  double scalar = 0;
  double dividing = 0;
  for (const uint32_t at : instructionsOf(own)) {
    const Instruction &instruction = code_.instructions[at];
    if (const double frequency = code_.frequencyOf(at); frequency > 0) {
      packed += isVectorArithmetic(model_, instruction) ? frequency : 0;
      scalar += isScalarFloatArithmetic(model_, instruction) ? frequency : 0;
      dividing += divides(model_, instruction) ? times_.own[at] : 0;
    }
  }
  // Compilers also pack two fields of a struct in a loop that they did not vectorise.
  result.hasVectorCode = packed > 0 && packed >= scalar;
  result.isBoundByDivider = dividing > shareOfDivider * selfTimeOf(own);
}

uint32_t LoopDiagnosis::pileUpIn(const FlowGraph::Loop &loop, llvm::ArrayRef<uint32_t> path) const {
  // In a loop of two or three instructions, any one of them has a large share.
  constexpr double leastTelling = 0.45;
  constexpr double leastTellingInTinyLoop = 0.7;
  const double time = timeOf(loop.blocks);
  if (samplesIn(time) < 2 * fewestSamples)
    return none;
  const uint32_t worst = std::ranges::max(path, {}, [&](uint32_t at) { return times_.own[at]; });
  const Instruction &instruction = code_.instructions[worst];
  const bool loads = model_.target.instructions->get(instruction.code.getOpcode()).mayLoad();
  const double telling =
      std::clamp(2.0 / double(path.size()), leastTelling, leastTellingInTinyLoop);
  return loads && !divides(model_, instruction) && times_.own[worst] > telling * time ? worst
                                                                                      : none;
}

} // namespace heatlens
