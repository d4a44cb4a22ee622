#pragma once

#include "providers/comparing/comparison.h"
#include "providers/contexts/reaggregation.h"
#include "providers/project/project.h"

namespace heatlens {

/// A profile with its cold contexts merged.
struct Reaggregated {
  /// It is carried out again when the profile is loaded again.
  ReaggregationRequest request;
  IndexPointer index;
  std::string label;
};

Reaggregated reaggregated(const ProfileIndex &index, const ReaggregationRequest &request,
                          const Progress &progress);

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
    /// "settings", "profile" or "binary".
    std::string input;
    std::string path;
  };

  std::shared_ptr<const Comparison> comparison;
  std::optional<Reaggregated> reaggregation;
  std::optional<Culprit> culprit;
  /// The last of the problems says why. A broken file that was never chosen is no failure.
  bool hasFailed = false;
  /// What the user asked for and does not get. They are among the problems too.
  std::vector<Problem> letdowns;
};

/// For the background. What is wrong with the inputs is in the result.
LoadedFolder loadFolder(const LoadRequest &request, const Progress &progress);

} // namespace heatlens
