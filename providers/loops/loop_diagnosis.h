#pragma once

#include "providers/loops/cause_finder.h"

namespace heatlens {

/// Measures the loops of one function. docs/loops.md has the method.
class LoopDiagnosis {
public:
  /// `model` is that of the CPU that ran the program.
  LoopDiagnosis(const CpuModel &model, const CountedCode &code, const ProfileIndex &index,
                const Progress &progress);

  /// These need exact counts or a simulation, and are empty if the code never ran.
  std::optional<LoopMeasurement> measure(const FlowGraph::Loop &loop) const;
  std::optional<LoopMeasurement> measureOutsideLoops() const;
  /// Of what that instruction calls. Empty unless that is in another binary, and was simulated.
  std::optional<Breakdown> breakDownLibraryCall(uint32_t at) const;
  /// A load that has most of the loop's samples behind it, or none.
  uint32_t pileUpIn(const FlowGraph::Loop &loop, llvm::ArrayRef<uint32_t> path) const;

  const std::vector<FlowGraph::Loop> loops;
  std::set<uint32_t> blocksOutsideLoops() const;
  /// Those that are in none of its inner loops.
  std::set<uint32_t> ownBlocksOf(const FlowGraph::Loop &loop) const;
  /// With their calls, and without.
  double timeOf(const std::set<uint32_t> &blocks) const;
  double selfTimeOf(const std::set<uint32_t> &blocks) const;

private:
  struct Ideal {
    /// For all iterations together.
    double cycles = 0;
    std::optional<LoopLimit> bound;
  };

  /// `loop` is null for the code outside loops.
  LoopMeasurement measure(const std::set<uint32_t> &blocks, const std::set<uint32_t> &own,
                          double iterations, const FlowGraph::Loop *loop) const;
  /// By LLVM's model, for the ways that were taken.
  double cyclesOnPorts(const std::set<uint32_t> &blocks) const;
  Ideal idealOf(const FlowGraph::Loop &loop, const std::set<uint32_t> &own,
                double iterations) const;
  void describeCore(const std::set<uint32_t> &own, LoopMeasurement &result) const;
  std::vector<uint32_t> instructionsOf(const std::set<uint32_t> &blocks) const;
  double samplesIn(double time) const;

  const CpuModel &model_;
  const CountedCode &code_;
  const ProfileIndex &index_;
  const Progress &progress_;
  const InstructionTimes times_;
};

} // namespace heatlens
