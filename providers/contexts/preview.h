#pragma once

#include "indexer/formats/writers.h"
#include "providers/contexts/merge_plan.h"

namespace heatlens {

/// What a plan would leave of a profile.
struct Outcome {
  uint64_t contexts = 0;
  /// An estimate, since it merges no records.
  uint64_t bytes = 0;
  /// `depthHistogram[d]` contexts have `d + 1` frames.
  std::vector<uint64_t> depthHistogram;
  /// Of all samples: those that lose frames, and those that are dropped.
  double movedShare = 0;
  double droppedShare = 0;
  /// The mean depth of the remaining samples.
  double weightedDepth = 0;
};

/// How many depths a preview compares.
constexpr uint32_t previewedDepths = 8;

/// The plan that changes nothing, and then `base` at each previewed depth.
std::vector<MergePlan> plansToCompare(const MergePlan &base);

/// One outcome for each plan, from one pass over the profile.
std::vector<Outcome> preview(const ProfileIndex &index, llvm::ArrayRef<MergePlan> plans,
                             OutputFormat format, const Progress &progress);

} // namespace heatlens
