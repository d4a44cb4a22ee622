// Times two builds against each other. A shared machine's speed drifts by more than most changes
// are worth. Two programs that run at once on one core see the same drift, so a few rounds of their
// CPU times resolve a percent. Programs that would disturb each other run in turn, by wall time.
#pragma once

#include "indexer/support/progress.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace heatlens {

enum class RaceMode { Auto, Together, Turns };

struct RaceRequest {
  /// The old build, then the new one.
  std::array<std::string, 2> programs;
  std::vector<std::string> arguments;
  RaceMode mode = RaceMode::Auto;
  /// 0 for half a minute, or as long as the first few rounds take.
  double seconds = 0;
  /// Exactly this many, however long they take, unless it is 0.
  size_t rounds = 0;
};

struct RaceResult {
  /// Never Auto.
  RaceMode mode = RaceMode::Together;
  /// Why it was not Together, if that was not asked for: "it has several threads".
  std::string reason;
  size_t rounds = 0;
  /// The mean of each, in seconds.
  std::array<double, 2> times = {};
  /// The new time over the old.
  double ratio = 1;
  /// It holds with 95%, although the race stopped when it liked what it saw.
  double low = 0;
  double high = 0;
  /// On standard output, and in the exit status.
  bool hasSameOutput = true;
  /// The old build does not even agree with itself.
  bool hasVaryingOutput = false;
  int status = 0;

  bool isClear() const { return low > 1 || high < 1; }
};

/// Throws if a program crashes, or if the time is up before two rounds are. Only for the main
/// thread.
RaceResult race(const RaceRequest &request, const Progress &progress);

} // namespace heatlens
