#pragma once

#include "indexer/profile/record.h"

#include <string>
#include <vector>

namespace heatlens {

/// One function's machine code, with what a CPU's model says of it.

struct InstructionCost {
  uint32_t uops = 0;
  uint32_t latency = 0;
  double reciprocalThroughput = 0;
  /// Cycles, for each of the table's resources.
  std::vector<double> pressure;
};

struct CpuChoice {
  std::string name;
  /// For people: "the compile flags".
  std::string origin;
  std::string triple;
  uint32_t dispatchWidth = 0;
};

struct LoopModel {
  struct Limit {
    /// "port", "dispatch", "dependency", "call" or "mixed".
    std::string kind;
    std::string name;
  };

  /// The hot path, from the loop's header.
  std::vector<uint32_t> instructions;
  uint32_t source = none;
  /// In the file that was asked about, or 0 if the loop is written elsewhere.
  uint32_t line = 0;
  /// Of the header, or with a recording of all the loop's samples.
  uint64_t count = 0;
  /// What loops are ranked by: instructions run, or with a recording `count`.
  uint64_t weight = 0;
  double cyclesPerIteration = 0;
  /// What each would allow if it were the only limit.
  double portCycles = 0;
  double dispatchCycles = 0;
  double chainCycles = 0;
  std::vector<uint32_t> chain;
  Limit limit;
  bool hasCall = false;
  std::vector<std::string> caveats;
  /// Set if this is no loop, but what llvm-mca's markers enclose.
  std::string region;
};

struct InstructionTable {
  struct Source {
    /// Empty if the file is not here.
    std::string path;
    uint32_t line = 0;
    std::string text;
    std::string inlinedFrom;
  };
  struct Row {
    /// As an assembler would take it.
    std::string text;
    /// The symbol that `text` ends with, if any.
    std::string callee;
    uint64_t address = 0;
    uint32_t cost = none;
    uint32_t source = none;
    /// In the file that was asked about, or 0.
    uint32_t line = 0;
    uint64_t count = 0;
    std::string spill;
    std::string measured;

    /// With a name for people.
    std::string displayText() const;
  };

  std::string name;
  std::string origin;
  CpuChoice cpu;
  std::vector<std::string> resources;
  std::vector<InstructionCost> costs;
  std::vector<Source> sources;
  std::vector<Row> rows;
  /// The hottest comes first.
  std::vector<LoopModel> loops;
  bool hasCounts = false;
  /// Counts are nanoseconds.
  bool isTime = false;
  std::vector<std::string> notes;
};

} // namespace heatlens
