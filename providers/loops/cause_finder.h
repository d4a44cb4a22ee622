#pragma once

#include "providers/code/instruction_times.h"
#include "providers/cpu/cpu_model.h"
#include "providers/loops/measurement.h"

namespace heatlens {

/// Gathers the evidence on some blocks of a function, for breakDown() to judge.
class CauseFinder {
public:
  enum class Calls { Included, LeftOut };

  /// `cyclesPerWeight` turns the weight of samples into cycles of one run.
  CauseFinder(const CpuModel &model, const CountedCode &code, const InstructionTimes &times,
              const std::set<uint32_t> &blocks, Calls calls, double cyclesPerWeight);

  /// The cycles of one run, as they were measured.
  double cycles() const {
    return measured_.own + measured_.atomics + measured_.calls + measured_.kernel;
  }
  /// The part of those that a simulation could explain.
  double ownCycles() const { return measured_.own; }
  /// Without exact counts: what to multiply the traced rates by, for the executions of one run. 0
  /// if the traces hardly saw this code.
  double executionsPerRate() const;
  /// `modelledCore` is as in TimeEvidence.
  Causes find(double modelledCore) const;

private:
  using Scenarios = std::array<double, ScenarioCount>;
  struct Block {
    double measured = 0;
    Scenarios simulated = {};
  };

  void add(uint32_t at, Block &block);
  void addSimulated(uint32_t at, const SimulatedCosts &costs, bool isInCallee, Block &block);
  void nominate(Cause cause, uint32_t at, double weight, bool isInCallee = false);
  bool callsSmallFunction(uint32_t at) const;
  bool isSimulated() const;

  const CpuModel &model_;
  const CountedCode &code_;
  const InstructionTimes &times_;
  const Calls calls_;
  const double cyclesPerWeight_;
  TimeEvidence measured_;
  double inPageFaults_ = 0;
  std::vector<Block> blocks_;
  /// Executed instructions: all, and those that the traces had too.
  double executed_ = 0;
  double executedAndSeen_ = 0;
  uint64_t seen_ = 0;
  std::array<Causes::Culprit, causeCount> culprits_;
  std::array<double, causeCount> culpritWeights_ = {};
};

} // namespace heatlens
