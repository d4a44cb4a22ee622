#pragma once

#include "providers/code/file_code.h"
#include "providers/code/flow_graph.h"

namespace heatlens {

/// A function's instructions, with what the profile says of them.
struct CountedCode {
  /// Counts from lines can be had for any build, so they compare two.
  enum class Source { Best, Lines };

  CountedCode(const FileCode &file, const LoadedCode &unit, const FunctionCode &function,
              bool isIntel, const Progress &progress, Source source = Source::Best);

  /// Only in an edited file, for a function that the edits left alone.
  const std::optional<FunctionCode> asProfiled;
  /// Whether the recording's addresses hold for this code, if it has the same size.
  const bool mayBeRecorded;
  std::vector<Instruction> instructions;
  /// Null unless this very code was counted exactly.
  const CountedFunction *counted = nullptr;
  std::vector<FlowGraph::Jump> jumps;
  FlowGraph graph;
  /// How often each block ran, or with a recording the weight of its samples.
  std::vector<uint64_t> blockCounts;
  /// Only with a recording of this very code: the weight of each instruction's samples.
  std::vector<uint64_t> samples;
  /// Only if it was counted: how often each block ran in one run.
  std::vector<uint64_t> executions;
  /// Only if the traces had this very code. Each is null if they never had that instruction.
  std::vector<const SimulatedInstruction *> simulated;
  /// Null unless it was timed, and counted or traced.
  const SymbolEvidence *evidence = nullptr;
  /// The counts are those of whole lines, whichever copy of the line they were taken in.
  bool isRough = false;

  /// The instruction that has this distance from the function's start.
  uint32_t instructionAt(uint64_t offset) const;
  /// How often a block was followed by one of its successors. Only if it was counted.
  uint64_t edgeCount(uint32_t from, uint32_t to) const;
  /// After a call that did not always return, it is less than its block's.
  uint64_t executionsOf(uint32_t instruction) const;
  const SimulatedInstruction *simulatedAt(uint32_t instruction) const {
    return simulated.empty() ? nullptr : simulated[instruction];
  }
  bool hasFrequencies() const { return counted || !simulated.empty(); }
  /// Its executions if it was counted, and otherwise its rate in the traces.
  double frequencyOf(uint32_t instruction) const;
  /// What one instruction weighs: its block's count, or an even part of its block's samples.
  double weightOf(uint32_t instruction) const {
    const FlowGraph::Block &block = graph.blocks[graph.blockOf[instruction]];
    return double(countOf(instruction)) / (samples.empty() ? 1 : block.end - block.begin);
  }
  uint64_t countOf(uint32_t instruction) const { return blockCounts[graph.blockOf[instruction]]; }
};

/// Quick, and errs on the side of yes.
bool mayHaveSamples(const FileCode &file, const FunctionCode &function);

} // namespace heatlens
