#include "indexer/support/cores.h"

#include <array>
#include <atomic>
#include <chrono>

#include <thread>
#include <unistd.h>

namespace heatlens {
namespace {

using CoreClock = std::chrono::steady_clock;

std::array<std::atomic<CoreClock::time_point>, CPU_SETSIZE> lastSamples;

/// The main thread's, which no CoreAvoider narrows.
cpu_set_t allowedCores() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  ::sched_getaffinity(::getpid(), sizeof cores, &cores);
  return cores;
}

} // namespace

unsigned coreCount() {
  const cpu_set_t cores = allowedCores();
  // The call fails on a machine with more cores than a set holds.
  return CPU_COUNT(&cores) > 0 ? CPU_COUNT(&cores) : std::thread::hardware_concurrency();
}

void noteProgramOnCore(int core) {
  if (core < CPU_SETSIZE)
    lastSamples[core].store(CoreClock::now(), std::memory_order_relaxed);
}

void CoreAvoider::update() {
  // Samples are taken from the kernel every 10 ms.
  const CoreClock::time_point recently = CoreClock::now() - std::chrono::milliseconds(25);
  const cpu_set_t allowed = allowedCores();
  cpu_set_t spare = allowed;
  for (int core = 0; core < CPU_SETSIZE; ++core)
    if (CPU_ISSET(core, &allowed) && lastSamples[core].load(std::memory_order_relaxed) > recently)
      CPU_CLR(core, &spare);
  if (CPU_COUNT(&spare) == 0)
    spare = allowed;
  if (chosen_ && CPU_EQUAL(&spare, &*chosen_))
    return;
  chosen_ = spare;
  ::sched_setaffinity(thread_, sizeof spare, &spare);
}

} // namespace heatlens
