#pragma once

#include <chrono>

namespace heatlens {

inline uint64_t nanosecondsOf(std::chrono::steady_clock::time_point time) {
  return std::chrono::nanoseconds(time.time_since_epoch()).count();
}
inline uint64_t nanosecondsNow() { return nanosecondsOf(std::chrono::steady_clock::now()); }

/// Since Linux 6.12, a thread that asks for short turns gets them sooner. Without that, it waits
/// behind hundreds of the program's threads.
void askForShortTurns();

} // namespace heatlens
