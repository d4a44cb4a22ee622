#include "providers/loops/loop_diagnosis.h"

#include "indexer/support/log.h"
#include "providers/loops/loop_memory.h"
#include <llvm/Support/Regex.h>

namespace heatlens {
namespace {

using Cause = LoopMeasurement::Cause;
using Flow = Instruction::Flow;

constexpr double fewestSamples = 10;

llvm::StringRef opcodeOf(const CpuModel &model, const Instruction &instruction) {
  return model.target.instructions->getName(instruction.code.getOpcode());
}

/// Its time depends on its operands, and samples pile up behind it even when it is cached.
bool divides(const CpuModel &model, const Instruction &instruction) {
  const llvm::StringRef name = opcodeOf(model, instruction);
  return name.contains("DIV") || name.contains("SQRT");
}

bool isVectorArithmetic(const CpuModel &model, const Instruction &instruction) {
  static const llvm::Regex packed(
      "^V?(P(ADD|SUB|MUL|MADD|M(IN|AX)|CMP|SAD|S[LR][LA])|"
      "(ADD|SUB|MUL|DIV|SQRT|MIN|MAX|FN?M(ADD|SUB)...)P[SD])|v[0-9]+[if]");
  return packed.match(opcodeOf(model, instruction));
}

bool isScalarFloatArithmetic(const CpuModel &model, const Instruction &instruction) {
  static const llvm::Regex scalar("^V?(ADD|SUB|MUL|DIV|SQRT|MIN|MAX|FN?M(ADD|SUB)...)S[SD]");
  return scalar.match(opcodeOf(model, instruction));
}

double periodOf(const ProfileInfo &info) {
  return double(info.totalSamples) / double(std::max<uint64_t>(1, info.recordedSamples));
}

} // namespace

/// One loop without its inner loops. Figures are cycles an iteration.
class LoopDiagnosis::Case {
public:
  Case(const LoopDiagnosis &function, const FlowGraph::Loop &loop, std::vector<uint32_t> own,
       double cyclesPerWeight, LoopMeasurement &result)
      : model_(function.model_), code_(function.code_), times_(function.times_), loop_(loop),
        own_(std::move(own)), cyclesPerWeight_(cyclesPerWeight), result_(result) {
    const std::vector<double> weights(code_.executions.begin(), code_.executions.end());
    for (const uint32_t block : code_.graph.hotPath(loop, weights))
      llvm::append_range(path_.instructions,
                         llvm::seq(code_.graph.blocks[block].begin, code_.graph.blocks[block].end));
    if (!path_.instructions.empty() && path_.instructions.size() <= longestPath)
      simulate(model_, code_.instructions, nullptr, path_, function.progress_);
    double packed = 0;
    double scalar = 0;
    for (const uint32_t at : own_) {
      (isCall(at) ? calls_ : cycles_) += cyclesAt(at);
      executed_ += frequencyOf(at);
      packed += isVectorArithmetic(model_, code_.instructions[at]) ? frequencyOf(at) : 0;
      scalar += isScalarFloatArithmetic(model_, code_.instructions[at]) ? frequencyOf(at) : 0;
    }
    // Compilers also pack two fields of a struct in a loop that they did not vectorise.
    result.hasVectorCode = packed > 0 && packed >= scalar;
    findIdeal();
  }

  /// Returns the cycles that the cause adds.
  double judge() {
    if (calls_ > 0.8 * cycles_)
      return blame(Cause::Calls, costliest([&](uint32_t at) { return isCall(at); }), calls_);
    const auto faultsAt = [&](uint32_t at) { return isCall(at) ? 0 : times_.under[at]; };
    double faults = 0;
    for (const uint32_t at : own_)
      faults += faultsAt(at) * cyclesPerWeight_;
    result_.faultsPages = faults > 0.4 * cycles_;
    if (result_.faultsPages)
      return blame(Cause::Memory, std::ranges::max(own_, {}, faultsAt), gap());
    if (cycles_ <= 1.35 * result_.idealCycles + 0.4 || executed_ / cycles_ > 3 || waitsForDivider())
      return blameCore();

    // A few samples can lie anywhere, so only a wide gap is then explained.
    constexpr double largestError = 0.2;
    if (result_.error > largestError && cycles_ < 4 * result_.idealCycles)
      return 0;

    const LoopMemory memory(model_, code_, loop_, own_, path_.instructions);
    std::array suspects = {suspectForwarding(memory), suspectMemory(memory),
                           suspectBranches(/*leastPile=*/0.4)};
    for (const Suspect &suspect : suspects)
      logAt(LogLevel::Debug,
            "loop at {0:x}: {1:F1} cycles for {2:F1}; cause {3} has {4:F2} of them",
            code_.instructions[own_.front()].address, cycles_, result_.idealCycles,
            int(suspect.cause), suspect.pile);
    std::ranges::stable_sort(suspects, std::greater(), [](const Suspect &suspect) {
      return std::pair(suspect.cause != Cause::Unknown, suspect.pile);
    });
    const auto &[first, second, third] = suspects;
    if (first.cause == Cause::Unknown && canOnlyBeCore())
      return blameCore();
    // In a short loop nothing else is left, wherever the samples lie.
    if (const Suspect last = suspectBranches(/*leastPile=*/0);
        first.cause == Cause::Unknown && own_.size() <= shortLoop)
      return blame(last.cause, last.culprit, gap());
    if (first.cause == Cause::Unknown)
      return 0;
    if (second.cause != Cause::Unknown && first.pile < 1.3 * second.pile)
      return 0;
    return blame(first.cause, first.culprit, gap());
  }

private:
  static constexpr size_t longestPath = 2000;
  static constexpr size_t shortLoop = 48;

  struct Suspect {
    /// Unknown if it cannot explain the gap.
    Cause cause = Cause::Unknown;
    uint32_t culprit = none;
    /// The share of the loop's own time that lies where it would.
    double pile = 0;
  };

  bool isCall(uint32_t at) const { return code_.instructions[at].flow == Flow::Call; }
  double gap() const { return std::max(0.0, cycles_ - result_.idealCycles); }
  double cyclesAt(uint32_t at) const {
    return (times_.own[at] + times_.under[at]) * cyclesPerWeight_;
  }
  double frequencyOf(uint32_t at) const {
    return double(code_.executionsOf(at)) / double(result_.iterations);
  }
  uint32_t costliest(llvm::function_ref<bool(uint32_t)> isEligible) const {
    return std::ranges::max(own_, {},
                            [&](uint32_t at) { return std::pair(isEligible(at), cyclesAt(at)); });
  }
  double blame(Cause cause, uint32_t culprit, double added) {
    result_.cause = cause;
    result_.culprit = culprit;
    return added;
  }
  double blameCore() {
    const bool isChain = result_.bound && result_.bound->is(LoopLimit::Kind::Dependency);
    const uint32_t culprit =
        costliest([&](uint32_t at) { return !isChain || llvm::is_contained(path_.chain, at); });
    // Some models have no divider.
    result_.isBoundByDivider =
        divides(model_, code_.instructions[culprit]) && cyclesAt(culprit) > 0.4 * cycles_;
    return blame(Cause::Core, culprit, cycles_);
  }

  /// Ports and dispatch are of all ways through the loop, and the chain is of the hottest.
  void findIdeal() {
    InstructionReader reader(model_);
    std::map<unsigned, std::optional<InstructionCost>> costs;
    std::vector<double> pressure(model_.resources.size());
    double uops = 0;
    for (const uint32_t at : own_) {
      const auto [cost, isNew] = costs.try_emplace(reader.read(code_.instructions[at]));
      if (isNew)
        cost->second = reader.cost();
      if (!cost->second)
        continue;
      uops += frequencyOf(at) * cost->second->uops;
      for (auto [sum, cycles] : llvm::zip(pressure, cost->second->pressure))
        sum += frequencyOf(at) * cycles;
    }
    double pathShare = 1;
    for (const uint32_t at : path_.instructions)
      pathShare = std::min(pathShare, std::ranges::binary_search(own_, at) ? frequencyOf(at) : 0);
    const double ofAll = std::max(*llvm::max_element(pressure), uops / model_.schedule.IssueWidth);
    // An even spread over the ports is worse than what the pipeline finds.
    const bool isOnePath = pathShare > 0.9 && path_.cyclesPerIteration > 0;
    result_.idealCycles = std::max(1.0, isOnePath ? path_.cyclesPerIteration
                                                  : std::max(ofAll, pathShare * path_.chainCycles));
    if (isOnePath && !path_.limit.isMixed && !path_.limit.is(LoopLimit::Kind::Unknown))
      result_.bound = path_.limit;
  }

  Suspect suspectForwarding(const LoopMemory &memory) {
    constexpr double blockedCycles = 16;
    if (memory.forwardings.empty())
      return {};
    const bool isBlocked = memory.blockedLoad != none;
    const double chain =
        chainThroughMemory(model_, code_.instructions, path_.instructions, memory.forwardings);
    const double explained = std::max(chain, result_.idealCycles) + (isBlocked ? blockedCycles : 0);
    if (explained < 1.15 * result_.idealCycles || cycles_ > 2 * explained + 2)
      return {};
    result_.isWiderThanStore = isBlocked;
    const uint32_t load = costliest([&](uint32_t at) {
      return llvm::any_of(memory.forwardings, [&](const Forwarding &forwarding) {
        return path_.instructions[forwarding.load] == at;
      });
    });
    // The samples lie all along its chain, so what counts is how much of the time that explains.
    return {Cause::StoreToLoad, isBlocked ? memory.blockedLoad : load,
            std::min(1.0, explained / cycles_)};
  }

  /// A branch and the comparison before it are one to the CPU, and a store retires at once.
  double cyclesBehind(const MemoryAccess &access) const {
    const uint32_t next = access.instruction + 1;
    const bool isFused = next < code_.instructions.size() &&
                         code_.instructions[next].flow == Flow::Branch &&
                         mispredictionsAt(next) < 0.01;
    return cyclesAt(access.instruction) + (isFused ? cyclesAt(next) : 0);
  }

  Suspect suspectMemory(const LoopMemory &memory) {
    constexpr uint64_t cachedBytes = 64 << 10;
    constexpr double lineBytes = 64;
    // Prefetching feeds a slower stream unnoticed, and from the second cache a much faster one.
    const auto leastBytesPerCycle = [](const MemoryAccess &access) {
      return access.footprint < 1U << 20 ? 12 : 1.2;
    };
    double streamed = 0;
    for (const MemoryAccess &access : memory.accesses)
      if (access.footprint > cachedBytes && access.pattern == MemoryAccess::Pattern::Strided)
        streamed +=
            frequencyOf(access.instruction) *
            std::min<double>(std::abs(access.stride),
                             std::abs(access.stride) >= 4 * lineBytes ? INFINITY : lineBytes);
    const MemoryAccess *worst = nullptr;
    double behind = 0;
    double behindLarge = 0;
    double large = 0;
    for (const MemoryAccess &access : memory.accesses) {
      if (access.footprint.value_or(UINT64_MAX) <= cachedBytes ||
          (access.pattern == MemoryAccess::Pattern::Strided &&
           streamed < leastBytesPerCycle(access) * cycles_ &&
           std::abs(access.stride) < int64_t(lineBytes)))
        continue;
      behind += cyclesBehind(access);
      behindLarge += access.footprint ? cyclesBehind(access) : 0;
      large += access.footprint ? frequencyOf(access.instruction) : 0;
      worst = !worst || cyclesBehind(access) > cyclesBehind(*worst) ? &access : worst;
    }
    // Without addresses, only a wait that no cache hit could take will do.
    const bool isLongWait = worst && behind > 0.5 * cycles_ &&
                            cyclesBehind(*worst) > 12 * frequencyOf(worst->instruction);
    const bool isSeen = large > 0 && (behindLarge > 0.3 * gap() || own_.size() < 16);
    if (!isLongWait && !isSeen)
      return {};
    result_.footprint = worst->footprint.value_or(0);
    result_.isSequential = worst->pattern == MemoryAccess::Pattern::Strided &&
                           std::abs(worst->stride) <= int64_t(4 * lineBytes);
    return {Cause::Memory, worst->instruction, behind / cycles_};
  }

  /// At most, for each iteration: a predictor does no worse than always taking the likeliest way.
  double mispredictionsAt(uint32_t at) const {
    const Flow flow = code_.instructions[at].flow;
    if (flow != Flow::Branch && flow != Flow::IndirectJump)
      return 0;
    const uint32_t block = code_.graph.blockOf[at];
    uint64_t likeliest = 0;
    for (const uint32_t next : code_.graph.blocks[block].successors)
      likeliest = std::max(likeliest, code_.edgeCount(block, next));
    return double(code_.executions[block] - std::min(likeliest, code_.executions[block])) /
           double(result_.iterations);
  }

  /// Its own, and those that leave its inner loops.
  std::set<uint32_t> branches() const {
    std::set<uint32_t> found(own_.begin(), own_.end());
    for (const uint32_t at : own_)
      for (const uint32_t before : code_.graph.blocks[code_.graph.blockOf[at]].predecessors)
        if (loop_.blocks.contains(before))
          found.insert(code_.graph.blocks[before].end - 1);
    std::erase_if(found, [&](uint32_t at) { return mispredictionsAt(at) == 0; });
    return found;
  }

  /// `leastPile` is a part of the gap.
  Suspect suspectBranches(double leastPile) const {
    // With the wait for the condition, and for a busy core.
    constexpr double dearestMisprediction = 60;
    const auto cyclesOf = [&](uint32_t at) {
      return std::min(mispredictionsAt(at) * dearestMisprediction, cyclesAt(at) + cyclesAfter(at));
    };
    const std::set<uint32_t> all = branches();
    double possible = 0;
    double behind = 0;
    for (const uint32_t at : all) {
      possible += mispredictionsAt(at) * dearestMisprediction;
      behind += cyclesOf(at);
    }
    if (all.empty() || possible < 0.7 * gap() || behind < leastPile * gap())
      return {};
    return {Cause::Branches, std::ranges::max(all, {}, cyclesOf), std::min(1.0, behind / cycles_)};
  }

  /// After a misprediction the pipeline is empty, so the next instruction shows its whole latency.
  double cyclesAfter(uint32_t branch) const {
    const uint32_t block = code_.graph.blockOf[branch];
    double cycles = 0;
    for (const uint32_t next : code_.graph.blocks[block].successors)
      if (const uint32_t first = code_.graph.blocks[next].begin;
          code_.executions[next] > 0 && !isCall(first) && loop_.blocks.contains(next))
        cycles += std::min(cyclesAt(first), 6 * frequencyOf(first)) *
                  double(code_.edgeCount(block, next)) / double(code_.executions[next]);
    return cycles;
  }

  /// Models are often too hopeful of it.
  bool waitsForDivider() const {
    double dividing = 0;
    for (const uint32_t at : own_)
      dividing += divides(model_, code_.instructions[at]) ? cyclesAt(at) : 0;
    return dividing > 0.4 * cycles_ && cycles_ <= 4 * result_.idealCycles + 1;
  }

  /// A thread on the same core can halve a loop's throughput.
  bool canOnlyBeCore() const { return cycles_ <= 2.3 * result_.idealCycles + 1; }

  const CpuModel &model_;
  const CountedCode &code_;
  const InstructionTimes &times_;
  const FlowGraph::Loop &loop_;
  const std::vector<uint32_t> own_;
  const double cyclesPerWeight_;
  LoopMeasurement &result_;
  LoopTiming path_;
  /// Without the calls.
  double cycles_ = 0;
  double calls_ = 0;
  double executed_ = 0;
};

LoopDiagnosis::LoopDiagnosis(const CpuModel &model, const CountedCode &code,
                             const ProfileIndex &index, const Progress &progress)
    : loops(code.graph.loops()), model_(model), code_(code), index_(index), progress_(progress),
      times_(code) {}

double LoopDiagnosis::timeOf(const FlowGraph::Loop &loop) const {
  double time = 0;
  for (const uint32_t block : loop.blocks)
    for (uint32_t at = code_.graph.blocks[block].begin; at < code_.graph.blocks[block].end; ++at)
      time += times_.own[at] + times_.under[at];
  return time;
}

std::optional<LoopMeasurement> LoopDiagnosis::measure(const FlowGraph::Loop &loop) const {
  const Recording &recording = index_.recording();
  LoopMeasurement result;
  for (const uint32_t block : loop.blocks) {
    if (loop.isThreaded ? code_.graph.blocks[block].jumpsIndirectly : block == loop.header)
      result.iterations += code_.executions[block];
    for (const uint32_t before : code_.graph.blocks[block].predecessors)
      result.entries += loop.blocks.contains(before) ? 0 : code_.edgeCount(before, block);
  }
  if (result.iterations == 0)
    return std::nullopt;
  const double time = timeOf(loop);
  const double samples = time / periodOf(index_.info());
  result.share = index_.info().shareOf(time);
  if (!recording.counted.measuresCycles() || samples < fewestSamples)
    return result;
  const double cyclesPerWeight =
      recording.counted.cyclesPerNanosecond / recording.runs / double(result.iterations);
  result.nanoseconds = time / recording.runs;
  result.cycles = time * cyclesPerWeight;
  result.error = std::hypot(1 / std::sqrt(samples), recording.counted.clockError);

  std::set<uint32_t> blocks = loop.blocks;
  const FlowGraph::Loop *hottestInner = nullptr;
  for (const FlowGraph::Loop &inner : loops)
    if (inner.blocks.size() < loop.blocks.size() && loop.blocks.contains(inner.header) &&
        !inner.blocks.contains(loop.header)) {
      std::erase_if(blocks, [&](uint32_t block) { return inner.blocks.contains(block); });
      hottestInner = !hottestInner || timeOf(inner) > timeOf(*hottestInner) ? &inner : hottestInner;
    }
  if (hottestInner && timeOf({loop.header, blocks}) < time / 2) {
    const LoopMeasurement whole = result;
    const bool hasOneCause = timeOf(*hottestInner) > time / 3;
    result = hasOneCause ? measure(*hottestInner).value_or(whole) : whole;
    result.idealCycles *= double(result.iterations) / double(whole.iterations);
    for (const auto field : {&LoopMeasurement::nanoseconds, &LoopMeasurement::cycles,
                             &LoopMeasurement::error, &LoopMeasurement::share})
      result.*field = whole.*field;
    result.iterations = whole.iterations;
    result.entries = whole.entries;
    result.isInherited = true;
    return result;
  }
  std::vector<uint32_t> own;
  for (const uint32_t block : blocks)
    if (code_.executions[block] > 0)
      llvm::append_range(own,
                         llvm::seq(code_.graph.blocks[block].begin, code_.graph.blocks[block].end));
  const double added = Case(*this, loop, std::move(own), cyclesPerWeight, result).judge();
  result.saving = result.share * added / result.cycles;
  return result;
}

uint32_t LoopDiagnosis::pileUpIn(const FlowGraph::Loop &loop, llvm::ArrayRef<uint32_t> path) const {
  const double time = timeOf(loop);
  if (time < 2 * fewestSamples * periodOf(index_.info()))
    return none;
  const uint32_t worst = std::ranges::max(path, {}, [&](uint32_t at) { return times_.own[at]; });
  const Instruction &instruction = code_.instructions[worst];
  const bool loads = model_.target.instructions->get(instruction.code.getOpcode()).mayLoad();
  const double telling = std::clamp(2.0 / double(path.size()), 0.45, 0.7);
  return loads && !divides(model_, instruction) && times_.own[worst] > telling * time ? worst
                                                                                      : none;
}

} // namespace heatlens
