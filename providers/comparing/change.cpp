#include "providers/comparing/change.h"

#include "indexer/support/statistics.h"
#include <llvm/ADT/SmallVectorExtras.h>

namespace heatlens {
namespace {

/// Of a profile's total. Smaller changes are not worth a colour.
constexpr double smallestChange = 0.005;

/// One record of branches adds to hundreds of counts, so those are far from independent samples.
double independentSamples(const ProfileInfo &info) {
  constexpr double countsPerRecord = 256;
  return std::max(1.0, info.metric.isAdditive() ? double(info.recordedSamples)
                                                : double(info.totalSamples) / countsPerRecord);
}

/// What no number of repeats shows: the machine is faster or slower for a whole recording.
constexpr double drift = 0.03;

/// The time of one run.
struct Estimate {
  /// `times` are those of each run, or none. `period` is what one sample stands for.
  Estimate(double mean, double runs, llvm::ArrayRef<double> times, double period, double skid)
      : mean(mean) {
    // Without repeats, runs are taken to differ by this much.
    constexpr double usualSpread = 0.1;
    const double sampling = period * std::max(mean, period) / runs;
    // A timer's samples come at even steps, so repeats often vary less than chance would have it.
    const double spread = times.size() > 1 ? std::max(meanOf(times).variance, sampling / 4)
                                           : sampling + std::pow(usualSpread * mean, 2) / runs;
    variance = spread + (drift * drift + skid * skid) * mean * mean;
    doubt = times.size() > 1 ? spread * spread / (runs - 1) : 0;
  }

  static Estimate of(const Cost &cost, Extent extent, const ProfileIndex &index) {
    // Which instruction an interrupt lands on depends on how busy the core is, so time moves
    // between the parts of a function from run to run.
    const double skid = extent == Extent::Part ? 0.05 : 0;
    const double runs = std::max(1U, index.recording().runs);
    std::vector<double> times(cost.byRun.begin(), cost.byRun.end());
    times.resize(times.empty() ? 0 : std::max<size_t>(times.size(), runs));
    return {cost.total / runs, runs, times,
            index.info().totalSamples / independentSamples(index.info()), skid};
  }

  static Estimate ofWallTimes(llvm::ArrayRef<double> times) {
    // Starting and ending a process vary by this many nanoseconds.
    constexpr double leastSpread = 5e6;
    Estimate estimate(meanOf(times).value, double(times.size()), times, 0, 0);
    estimate.variance += leastSpread * leastSpread;
    return estimate;
  }

  double mean;
  double variance;
  /// Of the variance itself, for Welch's degrees of freedom.
  double doubt;
};

/// Sets the interval and the trend. A change must be larger than `least`.
void judgeEstimates(const Estimate &old, const Estimate &now, Extent extent, double least,
                    Change &change) {
  const double variance = old.variance + now.variance;
  constexpr double manyDegrees = 100;
  const double degrees =
      std::clamp(variance * variance / std::max(1.0, old.doubt + now.doubt), 1.0, manyDegrees);
  if (old.mean > 0 && now.mean > 0) {
    const double ratio = now.mean / old.mean;
    const double margin =
        std::exp(marginFactor(degrees, 0.05) * std::sqrt(old.variance / std::pow(old.mean, 2) +
                                                         now.variance / std::pow(now.mean, 2)));
    change.interval = {ratio / margin, ratio * margin};
  }
  // A file has many lines, and each would be a chance for a false alarm.
  const double risk = extent == Extent::Part ? 0.002 : 0.02;
  if (const double size = std::abs(change.growth());
      size > least && size > marginFactor(degrees, risk) * std::sqrt(variance))
    change.trend = change.growth() > 0 ? Trend::Slower : Trend::Faster;
}

} // namespace

ChangeJudge::ChangeJudge(const ProfileIndex &base, const ProfileIndex &current)
    : base_(base), current_(current), hasTimes_(base.metric().hasSameScaleAs(current.metric())),
      unlikeness_(unlikenessOf(Conditions::of(base), Conditions::of(current))) {}

Change ChangeJudge::operator()(const Cost &before, const Cost &after, Extent extent) const {
  Change change;
  judgeShares(before.total, after.total, extent, change);
  if (hasTimes_)
    judgeTimes(before, after, extent, change);
  return change;
}

void ChangeJudge::judgeShares(uint64_t before, uint64_t after, Extent extent,
                              Change &change) const {
  constexpr double deviations = 4;
  // Two runs also differ by caches and neighbours, however many samples they have.
  constexpr double runToRun = 0.05;
  const ProfileInfo &base = base_.info();
  const ProfileInfo &current = current_.info();
  const double skid = extent == Extent::Part && current.metric.isAdditive() ? 1.0 / 500 : 0;
  change.baseShare = base.shareOf(before);
  change.share = current.shareOf(after);
  const double share = (change.baseShare + change.share) / 2;
  const double spread = share * (1 - share);
  const double variance =
      spread * (1 / independentSamples(base) + 1 / independentSamples(current) + skid) +
      std::pow(runToRun * spread, 2);
  change.hasVerdict = !unlikeness_;
  change.isSignificant =
      change.hasVerdict &&
      std::abs(change.difference()) > std::max(smallestChange, deviations * std::sqrt(variance));
  if (!hasTimes_ && change.isSignificant)
    change.trend = change.difference() > 0 ? Trend::Slower : Trend::Faster;
}

void ChangeJudge::judgeTimes(const Cost &before, const Cost &after, Extent extent,
                             Change &change) const {
  const Estimate old = Estimate::of(before, extent, base_);
  const Estimate now = Estimate::of(after, extent, current_);
  change.hasTimes = true;
  change.baseTime = old.mean;
  change.time = now.mean;
  if (unlikeness_)
    return;
  if (current_.info().format == ProfileFormat::Callgrind) {
    if (old.mean > 0 && now.mean > 0)
      change.interval = {now.mean / old.mean, now.mean / old.mean};
    if (std::abs(change.growth()) > smallestChange / 10 * double(base_.info().totalSamples))
      change.trend = change.growth() > 0 ? Trend::Slower : Trend::Faster;
    return;
  }
  const auto perRun = [](const ProfileIndex &index) {
    return double(index.info().totalSamples) / std::max(1U, index.recording().runs);
  };
  judgeEstimates(old, now, extent, smallestChange * std::max(perRun(base_), perRun(current_)),
                 change);
}

std::optional<WallChange> ChangeJudge::wallChange() const {
  const std::vector<RunTime> &before = base_.recording().waiting.runs;
  const std::vector<RunTime> &after = current_.recording().waiting.runs;
  if (before.empty() || after.empty() || (unlikeness_ && !unlikeness_->isOnlyOfSampling()))
    return std::nullopt;
  const auto judgeBy = [&](auto timeOf) {
    const Estimate old = Estimate::ofWallTimes(llvm::map_to_vector(before, timeOf));
    const Estimate now = Estimate::ofWallTimes(llvm::map_to_vector(after, timeOf));
    Change change = {.hasTimes = true, .baseTime = old.mean, .time = now.mean};
    judgeEstimates(old, now, Extent::Whole, 0, change);
    return change;
  };
  return WallChange{
      judgeBy([](const RunTime &run) { return double(run.wall); }),
      judgeBy([](const RunTime &run) { return double(run.wall) - double(run.queued); })};
}

} // namespace heatlens
