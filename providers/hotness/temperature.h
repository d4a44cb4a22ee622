#pragma once

#include "indexer/profile/profile_info.h"

namespace heatlens {

// The one definition of hot. docs/numbers.md has the reasons.

constexpr int firstHotLevel = 2;
constexpr int lastLevel = 5;

/// The least that a few samples of a recording weigh. Fewer may be chance.
inline uint64_t leastTelling(const ProfileInfo &info) {
  constexpr double samples = 2.5;
  return samples * info.totalSamples / std::max<uint64_t>(1, info.recordedSamples) + 1;
}

/// The least cost of a hot level. The compiler calls 99% of all counts hot, which is too many to
/// draw alike. Time goes by its share, so that a flat profile looks flat.
inline uint64_t thresholdOf(int level, const ProfileInfo &info) {
  constexpr std::array shares = {0.002, 0.01, 0.03, 0.1};
  constexpr std::array perMillion = {990'000, 900'000, 600'000, 300'000};
  const size_t step = level - firstHotLevel;
  return info.metric.isAdditive()
             ? std::max<uint64_t>(leastTelling(info), shares[step] * info.totalSamples)
             : info.summary.countAt(perMillion[step]);
}

inline bool isHot(uint64_t count, const ProfileInfo &info) {
  return count > 0 && count >= thresholdOf(firstHotLevel, info);
}

enum class Temperature { Cold, Warm, Hot };

inline Temperature temperatureOf(uint64_t count, const ProfileInfo &info) {
  if (isHot(count, info))
    return Temperature::Hot;
  const bool isWarm =
      info.metric.isAdditive() ? count >= leastTelling(info) : count > info.summary.coldThreshold();
  return isWarm ? Temperature::Warm : Temperature::Cold;
}

/// For colours: 0 never sampled, 1 cold or warm, 2 to 5 hot.
inline int levelOf(uint64_t count, const ProfileInfo &info) {
  if (count == 0)
    return 0;
  int level = 1;
  while (level < lastLevel && count >= thresholdOf(level + 1, info))
    ++level;
  return level;
}

} // namespace heatlens
