#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <vector>

// The clock rate without counters: a chain of dependent one-cycle instructions is timed.

namespace heatlens {

constexpr uint64_t cyclesInBurst = 500'000;

/// Cycles a nanosecond, from each of some bursts of a few hundred microseconds. Empty on an
/// architecture that has no such chain here.
std::vector<double> sampleClockRate(size_t bursts);

struct ClockRate {
  double cyclesPerNanosecond = 0;
  /// As a fraction of that.
  double error = 0;

  static ClockRate of(std::vector<double> samples);
};

/// What some work takes when nothing is in its way, from one or more timings of it.
double undisturbedTime(std::vector<double> times);

/// Of the calling thread.
double cpuNanoseconds();

} // namespace heatlens
