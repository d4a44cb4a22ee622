#include "providers/cpu/simulation.h"

#include "indexer/support/error.h"
#include "providers/cpu/repeated_body.h"

#include <llvm/MCA/Context.h>
#include <llvm/MCA/Pipeline.h>

namespace heatlens {
namespace {

namespace mca = llvm::mca;
using Body = llvm::ArrayRef<std::unique_ptr<mca::Instruction>>;

constexpr unsigned iterations = 100;

struct Chain {
  double cycles = 0;
  std::vector<std::string> registers;
  std::set<size_t> steps;
};

/// The longest chain of register dependencies that goes round the loop: what a CPU with endless
/// resources would still wait for.
Chain longestChain(const CpuModel &model, Body body) {
  struct Write {
    double ready = 0;
    size_t step = SIZE_MAX; ///< Counted through all rounds.
    unsigned kind = 0;
  };
  struct Step {
    double end = 0;
    size_t waitsFor = SIZE_MAX;
    llvm::MCRegister through;
  };
  constexpr size_t rounds = 24;
  const llvm::MCRegisterInfo &registers = *model.target.registers;
  llvm::DenseMap<unsigned, Write> writes;
  std::vector<Step> steps;
  for (size_t at = 0; at < rounds * body.size(); ++at) {
    const mca::Instruction &instruction = *body[at % body.size()];
    Step step;
    double start = 0;
    for (const mca::ReadState &read : instruction.getUses()) {
      if (!read.getRegisterID() || read.isIndependentFromDef())
        continue;
      for (const llvm::MCRegUnit unit : registers.regunits(read.getRegisterID())) {
        const Write write = writes.lookup(unsigned(unit));
        const double ready =
            write.ready - model.target.subtarget->getReadAdvanceCycles(
                              model.schedule.getSchedClassDesc(read.getSchedClass()),
                              read.getDescriptor().UseIndex, write.kind);
        if (write.step != SIZE_MAX && ready > start) {
          start = ready;
          step = {0, write.step, read.getRegisterID()};
        }
      }
    }
    for (const mca::WriteState &write : instruction.getDefs()) {
      const double ready = start + (instruction.isOptimizableMove() ? 0 : write.getLatency());
      step.end = std::max(step.end, ready);
      for (const llvm::MCRegUnit unit : registers.regunits(write.getRegisterID()))
        writes[unsigned(unit)] = {ready, at, write.getWriteResourceID()};
    }
    steps.push_back(step);
  }
  const size_t half = rounds / 2 * body.size();
  const size_t last =
      *std::ranges::max_element(std::views::iota(steps.size() - body.size(), steps.size()), {},
                                [&](size_t at) { return steps[at].end - steps[at - half].end; });
  Chain chain = {(steps[last].end - steps[last - half].end) / (rounds / 2.0)};
  for (size_t at = last; at != SIZE_MAX && at >= half; at = steps[at].waitsFor) {
    // Near the end, the way back may not have joined the cycle yet.
    if (at >= steps.size() - 3 * body.size() || steps[at].waitsFor == SIZE_MAX)
      continue;
    chain.steps.insert(at % body.size());
    if (const std::string name = registers.getName(steps[at].through);
        steps[at].waitsFor / body.size() < at / body.size() &&
        !llvm::is_contained(chain.registers, name))
      chain.registers.push_back(name);
  }
  return chain;
}

/// The description belongs to the reader that lowered the instruction, and to no other.
void setLatency(const mca::Instruction &instruction, double cycles) {
  auto &description = const_cast<mca::InstrDesc &>(instruction.getDesc());
  description.MaxLatency = std::lround(cycles);
  for (mca::WriteDescriptor &write : description.Writes)
    write.Latency = int(description.MaxLatency);
}

std::vector<std::string> busiestPorts(const CpuModel &model, llvm::ArrayRef<double> cycles) {
  std::vector<std::string> names;
  for (const auto &[name, taken] : llvm::zip(model.resources, cycles))
    if (taken >= 0.95 * *llvm::max_element(cycles))
      names.push_back(name);
  return names;
}

} // namespace

size_t simulate(const CpuModel &model, llvm::ArrayRef<Instruction> instructions, const Audit *audit,
                LoopTiming &loop, const Progress &progress) {
  InstructionReader reader(model);
  // A vsetvli before the loop still holds inside it.
  for (uint32_t at = 0; at < loop.instructions.front() && model.target.triple.isRISCV(); ++at)
    reader.read(instructions[at]);
  std::vector<std::unique_ptr<mca::Instruction>> body;
  std::vector<uint32_t> indexes;
  uint64_t uops = 0;
  std::map<unsigned, double> measuredCycles;
  bool isCorrected = false;
  for (const uint32_t at : loop.instructions) {
    const unsigned schedulingClass = reader.read(instructions[at]);
    if (auto lowered = reader.lower()) {
      const auto measured = [&](const char *mode) {
        return audit ? audit->correction(model.target.subtarget->getCPU(), mode,
                                         lowered->getOpcode(), schedulingClass)
                     : std::nullopt;
      };
      if (const std::optional<double> latency = measured("latency"))
        setLatency(*lowered, *latency);
      if (const std::optional<double> cycles = measured("inverse_throughput"))
        measuredCycles[lowered->getOpcode()] += *cycles;
      isCorrected |= measured("latency") || measured("inverse_throughput");
      uops += lowered->getNumMicroOps();
      body.push_back(std::move(lowered));
      indexes.push_back(at);
    }
  }
  if (body.empty())
    return loop.instructions.size();

  const McTarget &target = model.target;
  RepeatedBody source(body, iterations, progress);
  std::unique_ptr<mca::CustomBehaviour> behaviour(
      target.target.createCustomBehaviour(*target.subtarget, source, *target.instructions));
  if (!behaviour)
    behaviour =
        std::make_unique<mca::CustomBehaviour>(*target.subtarget, source, *target.instructions);
  mca::Context hardware(*target.registers, *target.subtarget);
  PressureListener pressure(model);
  const auto pipeline =
      hardware.createDefaultPipeline({0, 0, 0, 0, 0, 0, /*NoAlias=*/true}, source, *behaviour);
  pipeline->addEventListener(&pressure);
  pipeline->addEventListener(&source);
  const unsigned cycles = orFail(pipeline->run(), "the simulation");
  progress.stopIfCancelled();
  loop.cyclesPerIteration = double(cycles + source.skippedCycles()) / iterations;

  const Chain chain = longestChain(model, body);
  loop.portCycles = *llvm::max_element(pressure.cycles) / source.iterationsRun();
  for (const auto &[opcode, taken] : measuredCycles)
    loop.portCycles = std::max(loop.portCycles, taken);
  loop.usesMeasurements = isCorrected;
  loop.dispatchCycles = double(uops) / model.schedule.IssueWidth;
  loop.chainCycles = chain.cycles;
  for (const size_t step : chain.steps)
    loop.chain.push_back(indexes[step]);
  const double largest = std::max({loop.portCycles, loop.dispatchCycles, loop.chainCycles});
  // The pipeline loses a chain at a move that it eliminates.
  loop.cyclesPerIteration = std::max(loop.cyclesPerIteration, largest);
  if (largest == loop.portCycles)
    loop.limit = {LoopLimit::Kind::Port, busiestPorts(model, pressure.cycles)};
  else if (largest == loop.dispatchCycles)
    loop.limit = {LoopLimit::Kind::Dispatch, {}, model.schedule.IssueWidth};
  else
    loop.limit = {LoopLimit::Kind::Dependency, {chain.registers.begin(), chain.registers.end()}};
  // Filling the pipeline takes a few cycles, which the first iteration pays.
  loop.limit.isMixed = largest < 0.7 * (loop.cyclesPerIteration - 0.3);
  return loop.instructions.size() - body.size();
}

} // namespace heatlens
