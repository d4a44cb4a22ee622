// What `heatlens try` found. The last result of each project is stored with tags, for the editors,
// so fields go at the end of their structs.
#pragma once

#include "indexer/edits/replacement.h"
#include "runner/building/build_system.h"

namespace heatlens {

struct TrialResult {
  enum class Kind { Build, Run, Edit };
  enum class Outcome {
    Measured,
    /// It was not raced, since it built the same code.
    SameCode,
    OutputDiffers,
    /// To build, to run or to pass the check.
    Failed
  };

  std::string name;
  Kind kind = Kind::Build;
  Outcome outcome = Outcome::Failed;
  /// The time with it over the time without, and the 95% interval. They are 0 unless it was raced.
  double ratio = 0;
  double low = 0;
  double high = 0;
  /// The program's own output differs from run to run, so some of it could not be compared.
  bool outputVaries = false;
  /// The message of a failure.
  std::string failure;
};

/// The winners together, as the user can have them.
struct Improvement {
  struct Assumption {
    std::string trial;
    std::string sentence;
  };

  std::vector<std::string> names;
  std::vector<std::string> flags;
  /// "NAME=VALUE".
  std::vector<std::string> environment;
  /// For `patch -p1` in the project's root, or "". The file has it too.
  std::string patch;
  std::string patchFile;
  /// heatlens's own part of that, by the user's paths.
  std::vector<Replacement> replacements;
  /// Words before the compiler, and a shell command after the build. Both may be empty.
  std::vector<std::string> launcher;
  std::string afterBuild;
  std::vector<Assumption> assumptions;

  bool isOnlyEdits() const {
    return flags.empty() && environment.empty() && launcher.empty() && afterBuild.empty();
  }
};

struct TryAnswer {
  std::string root;
  BuildSystem::Kind buildSystem = BuildSystem::Kind::Other;
  /// In the order in which they were made. A combination's name has those of its parts.
  std::vector<TrialResult> trials;
  /// Those that the time was too short for.
  std::vector<std::string> untried;
  /// The fresh race of the winners, over this many layouts. There was none if that is 0.
  TrialResult proof;
  uint32_t layouts = 0;
  /// Only if that race showed a gain.
  Improvement best;
  bool wasInterrupted = false;

  bool hasBest() const { return !best.names.empty(); }
};

} // namespace heatlens
