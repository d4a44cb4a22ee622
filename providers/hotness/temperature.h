#pragma once

#include "indexer/profile/summary.h"

namespace heatlens {

/// "hot", "warm" or "cold", by the compiler's thresholds.
inline const char *temperatureOf(uint64_t count, const Summary &summary) {
  if (count > 0 && count >= summary.hotThreshold())
    return "hot";
  return count > summary.coldThreshold() ? "warm" : "cold";
}

constexpr int firstHotLevel = 2;

/// For colours: 0 never sampled, 1 cold or warm, 2 to 5 hot. The compiler calls 99% of all counts
/// hot, which is too many to draw alike.
inline int levelOf(uint64_t count, const Summary &summary) {
  if (count == 0)
    return 0;
  int level = 1;
  for (const uint64_t perMillion : {990'000, 900'000, 600'000, 300'000})
    level += count >= summary.countAt(perMillion);
  return level;
}

} // namespace heatlens
