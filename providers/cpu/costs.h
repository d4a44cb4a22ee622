#pragma once

#include "indexer/profile/record.h"

#include <string>
#include <vector>

/// What a CPU's model says of machine code.
namespace heatlens {

struct InstructionCost {
  uint32_t uops = 0;
  uint32_t latency = 0;
  double reciprocalThroughput = 0;
  /// Cycles, for each of the model's resources.
  std::vector<double> pressure;
};

struct CpuChoice {
  enum class Origin { Setting, CompileFlags, ThisMachine, Default };

  std::string name;
  Origin origin = Origin::Default;
  std::string triple;
  uint32_t dispatchWidth = 0;
};

/// What keeps a loop from running faster.
struct LoopLimit {
  enum class Kind { Unknown, Port, Dispatch, Dependency };

  Kind kind = Kind::Unknown;
  /// The busiest ports, or the registers of the chain.
  std::vector<std::string> names;
  uint32_t dispatchWidth = 0;
  /// Latencies and buffers cost much more than this limit alone.
  bool isMixed = false;

  bool is(Kind wanted) const { return kind == wanted && !isMixed; }
};

/// One path through a loop, as the model runs it.
struct LoopTiming {
  /// From the loop's header.
  std::vector<uint32_t> instructions;
  double cyclesPerIteration = 0;
  /// What each would allow if it were the only limit.
  double portCycles = 0;
  double dispatchCycles = 0;
  double chainCycles = 0;
  std::vector<uint32_t> chain;
  LoopLimit limit;
  /// The user's measurements contradict the model, and were taken in its place.
  bool usesMeasurements = false;
};

} // namespace heatlens
