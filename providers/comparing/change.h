#pragma once

#include "providers/comparing/likeness.h"
#include "providers/hotness/cost.h"

namespace heatlens {

enum class Trend { Steady, Slower, Faster };

/// One line or function, or the program, in two profiles. docs/comparing.md has the tests.
struct Change {
  /// Each of its own profile's total.
  double baseShare = 0;
  double share = 0;
  /// The shares differ by more than sampling noise.
  bool isSignificant = false;

  /// The profiles measure the same thing, so amounts are compared. Otherwise only shares are.
  bool hasTimes = false;
  /// For one run.
  double baseTime = 0;
  double time = 0;
  /// The 95% interval of `time` over `baseTime`, if neither is 0.
  std::optional<std::pair<double, double>> interval;
  /// False if the profiles are not of like with like. It is then steady, and has no interval.
  bool hasVerdict = true;
  /// Steady unless the change is more than noise.
  Trend trend = Trend::Steady;
  /// For a line that was rewritten: the costliest of the base's lines that it stands for.
  std::string replacedText;

  double difference() const { return share - baseShare; }
  /// In time if it has times.
  double growth() const { return hasTimes ? time - baseTime : difference(); }
};

/// The time from a run's start to its end.
struct WallChange {
  Change whole;
  /// Less the time queued for a core, which depends on what else the machine was doing.
  Change unqueued;

  /// Only where both agree. Fewer threads queue less, and that is no slowdown.
  Trend trend() const { return whole.trend == unqueued.trend ? whole.trend : Trend::Steady; }
  bool isSlowerBy(double fraction) const {
    return llvm::all_of(std::array{whole.interval, unqueued.interval}, [&](const auto &interval) {
      return interval && interval->first > 1 + fraction;
    });
  }
};

/// A line, or a function that is inlined, is only a part of a function of machine code.
enum class Extent { Whole, Part };

/// Tells changes from noise.
class ChangeJudge {
public:
  ChangeJudge(const ProfileIndex &base, const ProfileIndex &current);

  bool hasTimes() const { return hasTimes_; }
  const std::optional<Unlikeness> &unlikeness() const { return unlikeness_; }
  Change operator()(const Cost &before, const Cost &after, Extent extent) const;
  /// Empty unless both tell their waits, and are of the same work.
  std::optional<WallChange> wallChange() const;
  /// Sets the shares alone.
  void judgeShares(uint64_t before, uint64_t after, Extent extent, Change &change) const;

private:
  void judgeTimes(const Cost &before, const Cost &after, Extent extent, Change &change) const;

  const ProfileIndex &base_;
  const ProfileIndex &current_;
  const bool hasTimes_;
  const std::optional<Unlikeness> unlikeness_;
};

} // namespace heatlens
