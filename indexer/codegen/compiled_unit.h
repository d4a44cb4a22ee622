#pragma once

#include "indexer/binary/machine_code.h"
#include "indexer/codegen/allocation.h"

namespace heatlens {

/// A missed optimisation.
struct Remark {
  std::string pass;
  uint32_t file = 0;
  uint32_t line = 0;
  uint32_t column = 0;
  std::string message;
};

/// Asks for one function only, and for something other than what the command does.
struct Replay {
  std::string function;
  /// A sample profile to optimise with.
  std::string profile;
  bool hasProbes = false;
  std::vector<Trial> trials;
};

struct CompiledUnit {
  std::vector<std::string> files;
  std::vector<FunctionAllocation> functions;
  /// For each trial of a replay. Without a name if it could not be done.
  std::vector<FunctionAllocation> trials;
  std::vector<Remark> remarks;
  UnitCode code;
  std::string object;
  bool isOptimized = false;
  /// Those of the command that Clang does not take.
  std::vector<std::string> refusedFlags;
};

} // namespace heatlens
