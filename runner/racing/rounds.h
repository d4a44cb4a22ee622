#pragma once

#include "runner/racing/race.h"
#include "runner/run/interruptions.h"

namespace heatlens {

/// The rounds of a race so far, and when to stop.
class Rounds {
public:
  Rounds(const RaceRequest &request, const Progress &progress)
      : request_(request), progress_(progress) {}

  bool isOver() const;
  /// The side that goes first in the next round.
  size_t firstSide() const { return ratios_.size() % 2; }
  /// Tells the user how far the race is, until the run ends.
  Ending finish(Run &run) const;
  /// `ratio` is the new side's cost over the old one's.
  void add(const std::array<double, 2> &times, double ratio);
  /// Sets the verdict, the rounds and the times. Throws if there are too few.
  void conclude(RaceResult &result) const;

  static constexpr size_t firstLook = 6;

private:
  double elapsed() const;
  double limit() const;

  const RaceRequest &request_;
  const Progress &progress_;
  const Interruptions interruptions_;
  const Run::Clock::time_point start_ = Run::Clock::now();
  /// The logarithm of each round's.
  std::vector<double> ratios_;
  std::array<double, 2> sums_ = {};
};

} // namespace heatlens
