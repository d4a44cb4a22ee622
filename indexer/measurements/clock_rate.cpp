#include "indexer/measurements/clock_rate.h"

#include <algorithm>
#include <cstdint>
#include <ctime>

namespace heatlens {
namespace {

/// Returns its cycles. An addition of a constant would not do: some CPUs need no time for that.
double runChain() {
#if defined(__x86_64__) || defined(__aarch64__)
  constexpr uint64_t rounds = cyclesInBurst / 200;
  uint64_t value = 1;
  for (uint64_t round = 0; round < rounds; ++round)
#ifdef __x86_64__
    asm volatile(".rept 200\n xor %1, %0\n .endr" : "+&r"(value) : "r"(round) : "cc");
#else
    asm volatile(".rept 200\n eor %0, %0, %1\n .endr" : "+&r"(value) : "r"(round));
#endif
  return cyclesInBurst;
#else
  return 0;
#endif
}

} // namespace

std::vector<double> sampleClockRate(size_t bursts) {
  std::vector<double> rates;
  for (size_t burst = 0; burst < bursts; ++burst) {
    const double start = cpuNanoseconds();
    if (const double cycles = runChain(); cycles > 0)
      rates.push_back(cycles / std::max(1.0, cpuNanoseconds() - start));
  }
  return rates;
}

// Interrupts and a busy sibling thread slow many bursts, so the truth is in the upper half.
ClockRate ClockRate::of(std::vector<double> samples) {
  if (samples.empty())
    return {};
  std::ranges::sort(samples);
  const auto at = [&](size_t percent) { return samples[samples.size() * percent / 100]; };
  return {at(70), (at(90) - at(30)) / at(70)};
}

// Not the shortest: a virtual machine's CPU clock now and then loses part of a burst.
double undisturbedTime(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 10];
}

double cpuNanoseconds() {
  timespec now = {};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return double(now.tv_sec) * 1e9 + double(now.tv_nsec);
}

} // namespace heatlens
