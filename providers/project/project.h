#pragma once

#include "providers/project/snapshot.h"

namespace heatlens {

/// Loads a folder's inputs, for the command line and the server alike. Each step runs when it is
/// first asked for, and throws Error; what was found until then stays. For one thread at a time.
class Project {
public:
  using Stamps = std::map<std::string, FileStamp>;

  /// `given` and `origin` are as for Inputs.
  Project(std::string root, Settings given, Choice::Origin origin,
          ExportedIndex exported = ExportedIndex::MapInPlace);

  /// Reads .heatlens.yaml.
  const std::shared_ptr<Inputs> &inputs();
  /// Its path is empty if there is none. open() may choose another.
  const Choice &profile(const Progress &progress);
  /// In place of the one that would be chosen.
  void useProfile(const std::string &path) {
    loaded_.profile = {path, Choice::Origin::Unasked, true};
    loaded_.snapshot = {};
  }
  void useBinary(const std::string &path) {
    loaded_.binary = {path, Choice::Origin::Unasked, true};
  }
  const Choice &database(const Progress &progress);

  /// Without sources. A profile that was only found makes way for the next if it cannot be read.
  const Snapshot &open(const Progress &progress);
  const Snapshot &openWithSources(const Progress &progress);
  /// The same, with an empty profile if there is none. Machine code needs none.
  const Snapshot &openForCode(const Progress &progress);
  /// The file that the profile took the place of when it was recorded, or "".
  std::string previousProfile(const Progress &progress);
  /// The profile of the setting `base`. Its index is null if there is none.
  Snapshot openBase(const Progress &progress);

  struct Loaded {
    /// Null if the settings could not be read.
    std::shared_ptr<Inputs> inputs;
    Choice profile;
    /// Why each newer file was not taken for the profile. They are among the problems too.
    std::vector<Problem> passedOver;
    Choice binary;
    Choice database;
    Snapshot snapshot;
    std::vector<Problem> problems;
    /// The files that all this depends on, missing ones too, as they were before they were read.
    Stamps watched;
  };
  /// What the steps so far gave.
  const Loaded &loaded() const { return loaded_; }

private:
  void openFirstReadable(const Progress &progress);
  void watch(const std::string &path);

  const std::string root_;
  const Settings given_;
  const Choice::Origin origin_;
  const ExportedIndex exported_;
  Loaded loaded_;
};

} // namespace heatlens
