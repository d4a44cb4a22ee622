#pragma once

#include "providers/contexts/pin.h"
#include "providers/workspace/sources.h"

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

/// The profile of the setting `base`. Its index is null if there is none.
Snapshot openBase(const Inputs &inputs, const Progress &progress,
                  ExportedIndex exported = ExportedIndex::MapInPlace);

} // namespace heatlens
