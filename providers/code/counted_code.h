#pragma once

#include "providers/code/file_code.h"
#include "providers/code/flow_graph.h"

namespace heatlens {

/// A function's instructions, with what the profile says of them.
struct CountedCode {
  CountedCode(const FileCode &file, const LoadedCode &unit, const FunctionCode &function,
              bool isIntel, const Progress &progress);

  std::vector<Instruction> instructions;
  FlowGraph graph;
  /// How often each block ran, or with a recording the weight of its samples.
  std::vector<uint64_t> blockCounts;
  /// Only with a recording of this very code: the weight of each instruction's samples.
  std::vector<uint64_t> samples;
  /// The counts are those of whole lines, whichever copy of the line they were taken in.
  bool isRough = false;

  uint64_t countOf(uint32_t instruction) const { return blockCounts[graph.blockOf[instruction]]; }
};

/// Quick, and errs on the side of yes.
bool mayHaveSamples(const FileCode &file, const FunctionCode &function);

} // namespace heatlens
