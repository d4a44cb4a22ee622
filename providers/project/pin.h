#pragma once

#include "indexer/profile/record.h"

#include <optional>

namespace heatlens {

/// Limits all counts to the contexts at and under a chain of frames, down to where its last
/// function is entered again by another way. Without frames it allows all.
struct Pin {
  struct Step {
    FunctionId function = none;
    /// Empty for any call site.
    std::optional<Location> callSite;

    bool operator==(const Step &) const = default;
  };
  std::vector<Step> steps;
  /// The chain must start the context.
  bool isWhole = false;

  /// The position of the first frame of `context` that the pin allows, if there is one.
  std::optional<size_t> firstAllowed(llvm::ArrayRef<Frame> context) const;
  bool operator==(const Pin &) const = default;
};

} // namespace heatlens
