#pragma once

#include "indexer/codegen/compiled_unit.h"
#include "indexer/jobs/job.h"
#include "indexer/source/compile_commands.h"

/// Compiling is two jobs, so that another try at register allocation skips the parser and the
/// optimiser. Together they give the object that Clang gives: the bitcode keeps the order of uses,
/// and Clang's own back end reads it, with the same options.
namespace heatlens {

/// An optimised module.
struct Bitcode {
  std::string bytes;
  /// The main file, then those of the remarks.
  std::vector<std::string> files;
  std::vector<Remark> remarks;
  /// Every file that was read.
  std::vector<std::string> inputs;
};

/// Fails with the first compile error.
struct MakeBitcode {
  CompileCommand command;
  /// A sample profile to optimise with, in place of the command's.
  std::string profile;
  bool hasProbes = false;
  EditedFile edited;

  using Result = Bitcode;
  static constexpr const char *name = "make-bitcode";
  JobPlan plan() const {
    return {command.shown(), {.bytes = CompileCommand::usualBytes}, /*isCached=*/profile.empty()};
  }
  Result run(JobTrace &trace) const;
};

struct GenerateCode {
  CompileCommand command;
  Replay replay;
  /// Set by prepare().
  Bitcode bitcode;

  using Result = CompiledUnit;
  static constexpr const char *name = "generate-code";
  JobPlan plan() const {
    const bool isWhole = replay.function.empty();
    return {isWhole ? command.shown() : replay.function + " of " + command.shown(),
            {.bytes = CompileCommand::usualBytes},
            /*isCached=*/isWhole && replay.policies.empty()};
  }
  void prepare(const Progress &progress) {
    bitcode =
        runJob(MakeBitcode{command, replay.profile, replay.hasProbes, replay.edited}, progress);
  }
  Result run(JobTrace &trace) const;
};

} // namespace heatlens
