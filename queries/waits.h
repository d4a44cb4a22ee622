#pragma once

#include "providers/hotness/waits.h"

/// Where did threads wait, and for whom?
namespace heatlens {

struct WaitsAnswer {
  struct PlacedStall : Stall {
    WaitKind kind = WaitKind::Other;
    WaitPlace place;
  };

  IndexPointer index;
  std::vector<LineWait> waits;
  std::vector<PlacedStall> stalls;

  const Waiting &waiting() const { return index->recording().waiting; }
};

/// Throws if the profile does not tell.
WaitsAnswer askWaits(const Snapshot &snapshot, CurrentLines &edits, const Progress &progress);
/// What a reader of that answer must know.
std::vector<Problem> doubtsAboutWaits(const ProfileIndex &index);

} // namespace heatlens
