#pragma once

#include "providers/contexts/preview.h"
#include "providers/contexts/reaggregation.h"

/// What becomes of the profile if its cold contexts are merged?
namespace heatlens {

struct PreviewAnswer {
  uint64_t threshold = 0;
  /// The profile as it is, and then each of the previewed depths.
  std::vector<Outcome> outcomes;
  /// Of the request itself.
  std::optional<Outcome> asked;
};
PreviewAnswer askPreview(const ProfileIndex &index, const ReaggregationRequest &request,
                         bool withAsked, const Progress &progress);

struct Reaggregated {
  /// A server carries it out again when the profile is loaded again.
  ReaggregationRequest request;
  MergePlan plan;
  IndexPointer index;
};
Reaggregated askReaggregated(const ProfileIndex &index, const ReaggregationRequest &request,
                             const Progress &progress);

} // namespace heatlens
