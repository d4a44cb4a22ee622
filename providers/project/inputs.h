#pragma once

#include "indexer/jobs/shared_work.h"
#include "indexer/profile/recording.h"
#include "indexer/source/compile_commands.h"
#include "indexer/support/own_code.h"
#include "providers/project/discovery.h"
#include "providers/project/settings.h"

#include <mutex>

namespace heatlens {

/// One input, and why it was taken.
struct Choice {
  enum class Origin {
    Unasked,
    CommandLine,
    EditorSettings,
    Base,
    SettingsFile,
    CompileCommands,
    Recording,
    /// By a search of the project.
    NoneFound,
    Newest,
    /// Newer ones were made from others, as by `convert`.
    NewestOriginal,
    /// An editor stays with the profile that it shows.
    Shown,
    NewestReadable,
    BestFit,
    First,
    /// A binary, since a compile database was given.
    NotSought
  };

  std::string path; ///< Empty if there is none.
  Origin origin = Origin::Unasked;
  bool isGiven = false;
  /// How many the search found.
  size_t candidates = 1;
};

/// Chooses a project's profile, binary and compile database. It searches the project only for what
/// is asked for and was not given. Any thread may use it.
class Inputs {
public:
  /// `given` has resolved paths, and overrides .heatlens.yaml. `origin` says who gave it.
  Inputs(std::string root, const Settings &given, Choice::Origin origin);

  const std::string &root() const { return paths_.root(); }
  const PathMap &paths() const { return paths_; }
  /// Empty if there is none.
  const std::string &settingsFile() const { return settingsFile_; }
  /// What was given, over what is stored.
  const Settings &settings() const { return settings_; }
  /// These are only for before other threads use it.
  void useEvent(const std::string &name) { settings_.event = name; }
  void useBase(const std::string &path) { settings_.base = path; }
  const std::vector<Problem> &problems() const { return problems_; }

  Choice profile(const Progress &progress);
  /// What to try in turn if `chosen` cannot be read. Nothing may take the place of one that was
  /// named, or of the preferred one.
  std::vector<std::string> fallbacksFor(const Choice &chosen, const Progress &progress);
  /// The files that would have been chosen, had they started like profiles.
  std::vector<std::string> brokenBefore(const Choice &chosen, const Progress &progress);
  Choice binary(const ProfileIndex &index, const Progress &progress);
  Choice database(const Progress &progress);
  std::shared_ptr<const CompileCommands> commands(const Progress &progress);
  const FoundFiles &found(const Progress &progress);

  /// It names a file that should have been one.
  Problem missingProfile(const Progress &progress);
  /// Whether a source file here is the user's to change. `path` is canonical.
  bool isProjectFile(llvm::StringRef path) const { return ownCode_.contains(path); }
  /// Throws if the range of time is none.
  RecordingOptions recordingOptions() const;

  /// The profile to take while it exists, if none is given. A file that is being written looks like
  /// none.
  std::string preferredProfile;

private:
  bool isNewestFound(const Choice &chosen) const;
  std::vector<std::string> profilesInCommands(const Progress &progress);

  std::string settingsFile_;
  Settings settings_;
  std::vector<Problem> problems_;
  PathMap paths_;
  OwnCode ownCode_;
  Choice profile_;
  Choice binary_;
  Choice database_;

  Lazy<FoundFiles> found_;
  Lazy<std::shared_ptr<const CompileCommands>> commands_;
};

} // namespace heatlens
