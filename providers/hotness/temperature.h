#pragma once

#include "indexer/profile/profile_info.h"

namespace heatlens {

/// The one definition of hot. docs/numbers.md has the reasons.
inline bool isHot(uint64_t count, const ProfileInfo &info) {
  return count > 0 && count >= info.summary.hotThreshold();
}

/// "hot", "warm" or "cold".
inline const char *temperatureOf(uint64_t count, const ProfileInfo &info) {
  if (isHot(count, info))
    return "hot";
  return count > info.summary.coldThreshold() ? "warm" : "cold";
}

constexpr int firstHotLevel = 2;

/// For colours: 0 never sampled, 1 cold or warm, 2 to 5 hot. The compiler calls 99% of all counts
/// hot, which is too many to draw alike.
inline int levelOf(uint64_t count, const ProfileInfo &info) {
  if (count == 0)
    return 0;
  int level = 1;
  for (const uint64_t perMillion : {990'000, 900'000, 600'000, 300'000})
    level += count >= info.summary.countAt(perMillion);
  return level;
}

} // namespace heatlens
