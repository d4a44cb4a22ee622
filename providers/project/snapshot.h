#pragma once

#include "indexer/open/open_profile.h"
#include "providers/project/pin.h"
#include "providers/project/sources.h"

namespace heatlens {

/// What every provider answers from. Copies are cheap, and any thread may use one.
struct Snapshot {
  /// The profile, or a re-aggregation of it, which has the same FunctionIds.
  IndexPointer index;
  /// Null where no source is needed.
  std::shared_ptr<Sources> sources;
  Pin pin;

  bool operator==(const Snapshot &) const = default;
};

} // namespace heatlens
