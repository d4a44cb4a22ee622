#pragma once

#include "queries/trying/trial.h"

#include <optional>
#include <set>

namespace heatlens {

/// One change that may be tried, or several together. Its paths are those of the private copy.
struct Idea {
  /// What has to be learnt from a run before the program is built.
  enum class Training { None, Instrumented, Sampled, Policy };

  std::vector<std::string> names;
  TrialResult::Kind kind = TrialResult::Kind::Build;
  /// A guess at the share of the time that it saves. It only decides what is tried first.
  double promise = 0;
  std::vector<std::string> flags;
  std::vector<std::string> environment;
  std::vector<Replacement> replacements;
  /// The user's own, for `patch -p1`.
  std::string patch;
  Training training = Training::None;
  /// For a policy: the source file that it is of.
  std::string tunedFile;
  bool usesBolt = false;
  std::vector<Improvement::Assumption> assumptions;

  std::string name() const;
  bool editsSource() const { return !replacements.empty() || !patch.empty(); }
  bool changesBuild() const {
    return editsSource() || !flags.empty() || training != Training::None || usesBolt;
  }
  /// Empty if the two cannot go together.
  std::optional<Idea> with(const Idea &other) const;
};

/// The files that a patch names, from its root.
std::set<std::string> filesOfPatch(llvm::StringRef patch);

} // namespace heatlens
