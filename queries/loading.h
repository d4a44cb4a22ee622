#pragma once

#include "providers/comparing/comparison.h"
#include "providers/project/project.h"
#include "providers/project/renames.h"
#include "queries/reaggregation.h"

/// What does this folder have to show? For a front end that stays, and loads again on each change.
namespace heatlens {

struct LoadRequest {
  std::string root;
  Settings settings;
  /// As for Inputs.
  std::string preferredProfile;
  std::optional<ReaggregationRequest> reaggregation;
  /// The profile that the re-aggregation was chosen for.
  std::string reaggregatedProfile;
  /// What the user does to try again.
  std::string howToReload;
};

/// What a folder shows, as far as it could be loaded.
struct LoadedFolder : Project::Loaded {
  /// The input that is to be mended.
  struct Culprit {
    enum class Input { Settings, Profile, Binary };

    Input input = Input::Profile;
    std::string path;
  };

  std::shared_ptr<const Comparison> comparison;
  /// The profile that this one took the place of, or empty.
  std::string previousProfile;
  std::optional<Reaggregated> reaggregation;
  std::optional<Culprit> culprit;
  /// The last of the problems says why. A broken file that was never chosen is no failure.
  bool hasFailed = false;
  /// What the user asked for and does not get. They are among the problems too.
  std::vector<Problem> letdowns;
};

/// What is wrong with the inputs is in the result.
LoadedFolder loadFolder(const LoadRequest &request, const Progress &progress);

/// The files in the folder that could be its inputs.
FoundFiles askCandidates(const std::string &root, const Progress &progress);

/// Does ahead of time what the first question about a file would need.
void prepareForQuestions(const Snapshot &snapshot, const Progress &progress);

} // namespace heatlens
