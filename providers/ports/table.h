#pragma once

#include "providers/cpu/audit.h"
#include "providers/evictions/values.h"
#include "providers/loops/measurement.h"

/// One function's machine code, with what a CPU's model says of it.
namespace heatlens {

struct LoopModel : LoopTiming {
  uint32_t source = none;
  /// In the file that was asked about, or 0 if the loop is written elsewhere.
  uint32_t line = 0;
  /// All that any of its instructions came from, on the simulated path or not.
  std::vector<uint32_t> sources;
  /// Of the header, or with a recording of all the loop's samples.
  uint64_t count = 0;
  /// With a recording: of the samples in no inner loop and no call.
  uint64_t selfCount = 0;
  /// What loops are ranked by: instructions run, or with a recording `count`.
  uint64_t weight = 0;

  // What the model leaves out.
  bool hasCall = false;
  bool hasInnerLoop = false;
  bool isInterpreter = false;
  bool isOutsideLoops = false;
  size_t blocks = 0;
  size_t blocksOnPath = 0;
  size_t unmodelled = 0;

  /// Set if this is no loop, but what llvm-mca's markers enclose.
  std::string region;
  std::optional<LoopMeasurement> measured;
  /// With time alone: a load that has most of the loop's samples behind it, or none.
  uint32_t pileUp = none;
  /// Why the compiler did not vectorise it, if that is known.
  std::string remark;
  /// Its source has been edited since it was compiled. It then has no measurement and no pile-up.
  bool isStale = false;

  void markStale() {
    isStale = true;
    measured.reset();
    pileUp = none;
  }
};

struct InstructionTable {
  static constexpr size_t mostLoops = 64;
  static constexpr size_t longestPath = 2000;

  struct Source {
    /// Empty if the file is not here.
    std::string path;
    uint32_t line = 0;
    std::string text;
    std::string inlinedFrom;
    /// The line has been edited since it was compiled.
    bool isStale = false;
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
    /// As it was sampled.
    uint64_t count = 0;
    /// The same, with a timer's samples moved back to the instruction that took the time.
    uint64_t weight = 0;
    /// For spill code: the values that it stores or loads.
    std::vector<ValueName> spilled;
    bool isReload = false;
    /// What it loads or stores, by the binary's debug information. Empty if that has no name.
    std::string data;
    /// By the binary alone, it is spill code. `isReload` holds for that too.
    bool movesSpill = false;
    /// Where the user's measurements differ from the model.
    std::vector<AuditCluster::Dimension> contradictions;
    /// With exact counts: how often it ran, and how often a conditional branch was taken.
    uint64_t executions = 0;
    std::optional<uint64_t> taken;
  };
  /// What the rows' counts were taken for.
  enum class Counts { None, Instructions, Blocks, BlocksRoughly };

  std::string name;
  CodeOrigin origin;
  CpuChoice cpu;
  std::vector<std::string> resources;
  std::vector<InstructionCost> costs;
  std::vector<Source> sources;
  std::vector<Row> rows;
  /// The hottest comes first.
  std::vector<LoopModel> loops;
  /// The code outside all loops, if it was measured. It has no path.
  std::optional<LoopModel> outsideLoops;
  /// By row: why the hot calls of other binaries take their time.
  std::map<uint32_t, Breakdown> libraryCalls;
  /// With those past the limit.
  size_t loopCount = 0;
  /// Regions past the limit of a path.
  std::vector<std::string> longRegions;
  Counts counts = Counts::None;
  Metric metric;
  bool hasExecutions = false;
  bool isOptimized = true;
  /// For measured loops: the clock rate, and what counted.
  double cyclesPerNanosecond = 0;
  Engine engine = Engine::None;
  /// The user's measurements are of another CPU.
  bool ignoresMeasurements = false;
  /// A CPU that is set, and is of another architecture.
  std::string foreignCpu;
  /// The function that was asked about has been edited since it was compiled.
  bool isStale = false;

  bool hasCounts() const { return counts != Counts::None; }
};

} // namespace heatlens
