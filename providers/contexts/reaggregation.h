#pragma once

#include "indexer/formats/writers.h"
#include "indexer/open/open_profile.h"
#include "providers/contexts/merge_plan.h"

namespace heatlens {

/// What the user asked for. A budget takes the place of the fields before it.
struct ReaggregationRequest {
  uint32_t depth = 1;
  /// By default the profile's cold threshold, or more for a recording.
  std::optional<uint64_t> threshold;
  bool merge = true;
  bool trim = false;
  std::optional<uint64_t> maxContexts;
  std::optional<uint64_t> maxBytes;
  /// In which `maxBytes` is measured.
  OutputFormat format = OutputFormat::Text;

  bool hasBudget() const { return maxContexts || maxBytes; }
};

/// Throws if the request or the profile makes no sense for it.
MergePlan planReaggregation(const ProfileIndex &index, const ReaggregationRequest &request,
                            const Progress &progress);

/// The new index gives functions the same ids.
IndexPointer reaggregate(const ProfileIndex &index, const MergePlan &plan,
                         const Progress &progress);

} // namespace heatlens
