#pragma once

#include "indexer/profile/simulated.h"
#include "indexer/support/problem.h"

#include <cstdint>
#include <string>
#include <vector>

// How often each instruction ran. Recordings and indexes store this with tags, so fields go at
// the end of their structs. Addresses are those that the linker gave.

namespace heatlens {

struct CountedSpan {
  uint64_t from = 0;
  uint64_t to = 0;
  uint64_t count = 0;
};

struct CountedFunction {
  std::string name;
  uint64_t address = 0;
  uint64_t size = 0;
  /// Executed ones, without padding.
  uint64_t instructions = 0;
  /// In order. Each instruction of one, with that at `to`, ran `count` times.
  std::vector<CountedSpan> runs;
  /// Its taken branches and its calls. A call from code that was not counted is from 0.
  std::vector<CountedSpan> jumps;
};

struct CountedModule {
  std::string path;
  std::string buildId;
  /// Those that ran and could be counted.
  std::vector<CountedFunction> functions;
};

/// What counted.
enum class Engine { None, Bolt, Callgrind, Builtin };

struct ExactCounts {
  Engine engine = Engine::None;
  /// The user's program and libraries.
  std::vector<CountedModule> modules;
  /// Executed in the system's libraries, which only Callgrind sees.
  uint64_t otherInstructions = 0;
  /// These are of the timed run, and empty or 0 without one.
  std::string cpu;
  double cyclesPerNanosecond = 0;
  /// As a fraction of that.
  double clockError = 0;
  /// The timed run did other work, so its time over these counts means nothing.
  bool isOtherWork = false;
  std::vector<Problem> problems;
  /// From a run of its own. It may be there without counts.
  std::vector<SimulatedModule> simulated;

  bool empty() const { return engine == Engine::None; }
  bool measuresCycles() const { return cyclesPerNanosecond > 0 && !isOtherWork; }
};

} // namespace heatlens
