// The layer of questions. Each file here has the functions for one thing that a user asks, and they
// return plain structs. A front end parses a request, calls one of them, and hands the answer to
// present/. So the command line and the server cannot come to differ.
#pragma once

#include "providers/comparing/comparison.h"
#include "providers/hotness/file_heat.h"
#include "providers/project/project.h"

namespace heatlens {

/// Tells the user at once, while the work goes on.
using Notify = std::function<void(const Problem &)>;

/// The inputs of a command that asks and then ends. It opens them as they are needed.
class Inquiry {
public:
  /// `file` is the source file that the command is about, or empty.
  Inquiry(const Settings &flags, const std::string &file, Progress::Listener report, Notify notify);

  const Progress progress;
  const Notify notify;
  const std::string currentFolder;
  /// By flags, and not in a file of settings.
  const Settings given;

  void notifyOf(llvm::ArrayRef<Problem> problems) const { llvm::for_each(problems, notify); }

  /// Unlike the methods below, it tells the user nothing.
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

  /// With the base, or else with the profile that `record` replaced. Null if there is neither.
  std::shared_ptr<const Comparison> compare();

private:
  const std::string file_;
  std::optional<Project> project_;
};

} // namespace heatlens
