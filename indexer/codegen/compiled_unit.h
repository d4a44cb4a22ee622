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

/// Text that stands in for a file.
struct EditedFile {
  std::string path;
  std::string content;
};

/// Asks for something other than what the command does.
struct Replay {
  /// Only this one, unless it is empty.
  std::string function;
  /// A sample profile to optimise with.
  std::string profile;
  bool hasProbes = false;
  std::vector<Trial> trials;
  EditedFile edited;
  std::vector<FunctionPolicy> policies;
  /// The weights of policies to try on the function. Its labels are then those of its final blocks.
  std::vector<std::vector<double>> candidates;
  /// Otherwise only those are generated.
  bool needsCode = true;
};

struct CompiledUnit {
  std::vector<std::string> files;
  std::vector<FunctionAllocation> functions;
  /// For each trial of a replay. Without a name if it could not be done.
  std::vector<FunctionAllocation> trials;
  /// For each candidate of a replay. Empty if LLVM's verifier found fault with it.
  std::vector<std::vector<FinalBlock>> candidates;
  std::vector<Remark> remarks;
  UnitCode code;
  std::string object;
  bool isOptimized = false;
  /// Those of the command that Clang does not take.
  std::vector<std::string> refusedFlags;
};

} // namespace heatlens
