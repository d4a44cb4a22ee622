#pragma once

#include "queries/inquiry.h"
#include "runner/racing/race.h"

/// Which of two builds is faster?
namespace heatlens {

struct RaceAnswer : RaceResult {
  /// The old and the new one, as they were run.
  std::array<std::string, 2> programs;
  bool hasLoad = false;
};
RaceAnswer askRace(RaceRequest request, const Notify &notify, const Progress &progress);

} // namespace heatlens
