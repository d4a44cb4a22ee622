#pragma once

#include "indexer/profile/record.h"

#include <optional>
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

/// What a loop did cost, by time and exact counts, and why.
struct LoopMeasurement {
  enum class Cause { Unknown, Core, Memory, Branches, StoreToLoad, Calls };

  /// In one run.
  uint64_t iterations = 0;
  uint64_t entries = 0;
  /// These have its inner loops and its calls too.
  double nanoseconds = 0;
  /// 0 if there are too few samples to tell.
  double cycles = 0;
  /// As a fraction of that.
  double error = 0;
  /// The model's, for the ways that were taken, if all is cached and predicted.
  double idealCycles = 0;

  Cause cause = Cause::Unknown;
  /// The row that is to blame, or none.
  uint32_t culprit = none;
  /// Fractions of the program's time: all of the loop, and what its cause adds.
  double share = 0;
  double saving = 0;
  /// Its time is mostly that of an inner loop, whose cause this is.
  bool isInherited = false;

  /// For the core: what bounds it. Empty if no one thing does.
  std::string bound;
  static constexpr const char *divider = "the divider";
  bool hasVectorCode = false;
  /// For memory: about how many bytes the culprit ranges over, or 0.
  uint64_t footprint = 0;
  bool isSequential = false;
  bool faultsPages = false;
  /// For a load after a store: it needs more than the store wrote.
  bool isWiderThanStore = false;
};

struct LoopModel {
  struct Limit {
    /// "port", "dispatch", "dependency" or "mixed".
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
  std::optional<LoopMeasurement> measured;
  /// With time alone: a load that has most of the loop's samples behind it, or none.
  uint32_t pileUp = none;
  /// Why the compiler did not vectorise it, if that is known.
  std::string remark;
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
    /// With exact counts: how often it ran, and how often a conditional branch was taken.
    uint64_t executions = 0;
    std::optional<uint64_t> taken;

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
  bool hasExecutions = false;
  std::vector<std::string> notes;
};

} // namespace heatlens
