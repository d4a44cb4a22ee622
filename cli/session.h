#pragma once

#include "cli/terminal.h"
#include "indexer/support/log.h"
#include "providers/comparing/comparison.h"
#include "providers/hotness/file_heat.h"
#include "providers/project/project.h"

namespace heatlens {

/// The flags that all subcommands share.
struct CommonOptions {
  Settings settings;
  bool json = false;
  std::string colour = "auto";
  LogLevel logLevel = LogLevel::Off;
};

/// One run of a subcommand. It opens the inputs as they are asked for.
class Session {
public:
  /// `file` is the source file that the command is about, or empty.
  Session(const CommonOptions &options, Terminal &terminal, const std::string &file);

  Terminal &out;
  const bool wantsJson;
  const Progress progress;
  /// For a command that passes on that of the user's program.
  int exitStatus = 0;

  const std::string &currentFolder() const { return current_; }
  /// On the command line, and not in a file of settings.
  const Settings &given() const { return given_; }
  /// Unlike the methods below, it prints nothing.
  Project &project();
  Inputs &inputs() { return *project().inputs(); }
  /// Throws if there is none.
  const Choice &profile();
  /// Without sources.
  const Snapshot &snapshot();
  const ProfileIndex &index() { return *snapshot().index; }
  const Snapshot &snapshotWithSources();
  /// Throws unless the inputs that were named can be used.
  void checkGivenInputs();
  /// The same as snapshotWithSources(), with an empty profile if there is none. Machine code needs
  /// none.
  const Snapshot &snapshotForCode();
  std::shared_ptr<const FileHeat> heatOf(const std::string &file);

  /// With the base, or else with the recording that `record` kept. Null if there is neither.
  std::unique_ptr<const Comparison> compare();

private:
  const std::string current_;
  const Settings given_;
  const std::string file_;
  std::optional<Project> project_;
};

} // namespace heatlens
