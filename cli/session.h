#pragma once

#include "cli/terminal.h"
#include "providers/hotness/file_heat.h"
#include "providers/workspace/snapshot.h"

namespace heatlens {

/// The flags that all subcommands share.
struct CommonOptions {
  Settings settings;
  bool json = false;
  std::string colour = "auto";
};

/// One run of a subcommand. It opens the inputs as they are asked for.
class Session {
public:
  /// `file` is the source file that the command is about, or empty.
  Session(const CommonOptions &options, Terminal &terminal, const std::string &file);

  Terminal &out;
  const bool wantsJson;
  const Progress progress;

  const std::string &currentFolder() const { return current_; }
  const std::shared_ptr<Inputs> &sharedInputs();
  Inputs &inputs() { return *sharedInputs(); }
  /// Throws if there is none.
  const Choice &profile();
  /// In place of the one that would be chosen.
  void useProfile(const std::string &path);
  /// Without sources.
  const Snapshot &snapshot();
  const ProfileIndex &index() { return *snapshot().index; }
  const Snapshot &snapshotWithSources();
  /// The same, with an empty profile if there is none. Machine code needs none.
  const Snapshot &snapshotForCode();
  std::shared_ptr<const FileHeat> heatOf(const std::string &file);

  /// Throws if writing `path` would replace the profile.
  void protectProfileFrom(const std::string &path);

private:
  const std::string current_;
  const Settings given_;
  const std::string file_;
  std::shared_ptr<Inputs> inputs_;
  Choice profile_;
  Snapshot snapshot_;
};

} // namespace heatlens
