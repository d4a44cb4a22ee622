#pragma once

#include "indexer/edits/replacement.h"
#include "indexer/jobs/job.h"
#include "indexer/source/compile_commands.h"

namespace heatlens {

/// A change that may make the code faster. Only a race tells.
struct Edit {
  /// Its kind, such as "select".
  std::string name;
  /// The line that it is for.
  std::string path;
  uint32_t line = 0;
  /// What must hold for it to be right, as a sentence. No test shows that.
  std::string assumption;
  /// A guess at the share of the time that it saves. It only decides what is tried first.
  double promise = 0;
  std::vector<Replacement> replacements;
};

/// The edits of all kinds for the hot lines of one source file and its headers.
struct FindEdits {
  struct Spot {
    std::string path;
    uint32_t line = 0;
    double share = 0;
    /// Of a line.
    std::string text;
  };

  CompileCommand command;
  /// Only the files under it are edited.
  std::string root;
  /// Each with the library code under it.
  std::vector<Spot> lines;
  /// Where the functions that were not inlined are defined.
  std::vector<Spot> symbols;

  using Result = std::vector<Edit>;
  static constexpr const char *name = "find-edits";
  JobPlan plan() const {
    return {.description = command.shown(), .needs = {.bytes = CompileCommand::usualBytes}};
  }
  Result run(JobTrace &) const;
};

/// Of the lines whose text seems to call a function of this unqualified name.
double shareOfCalls(llvm::ArrayRef<FindEdits::Spot> lines, llvm::StringRef name);

} // namespace heatlens
