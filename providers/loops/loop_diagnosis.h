#pragma once

#include "providers/code/instruction_times.h"
#include "providers/cpu/cpu_model.h"
#include "providers/loops/measurement.h"

// The model says what a loop could cost, and time over exact counts what it does cost. With no gap
// between them, the core is the limit. A gap needs a suspect that can explain its size, and where
// there are several, the samples decide. With none, the cause is unknown. docs/loops.md has the
// rules.

namespace heatlens {

class LoopDiagnosis {
public:
  /// `model` is that of the CPU that ran the program.
  LoopDiagnosis(const CpuModel &model, const CountedCode &code, const ProfileIndex &index,
                const Progress &progress);

  /// Needs exact counts. Empty if the loop never ran.
  std::optional<LoopMeasurement> measure(const FlowGraph::Loop &loop) const;
  /// A load that has most of the loop's samples behind it, or none.
  uint32_t pileUpIn(const FlowGraph::Loop &loop, llvm::ArrayRef<uint32_t> path) const;

  const std::vector<FlowGraph::Loop> loops;
  /// With its calls.
  double timeOf(const FlowGraph::Loop &loop) const;

private:
  class Case;

  const CpuModel &model_;
  const CountedCode &code_;
  const ProfileIndex &index_;
  const Progress &progress_;
  const InstructionTimes times_;
};

} // namespace heatlens
