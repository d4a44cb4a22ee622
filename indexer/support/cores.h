// A thread that wakes is often put on the core where it last ran, even if the recorded program runs
// there and another core is idle. That took up to 3% of a program's time. So the recorder's threads
// and its workers keep off the cores that have just had samples, if any other is left.
#pragma once

#include <optional>

#include <sched.h>

namespace heatlens {

/// Those that heatlens may use, whichever thread asks.
unsigned coreCount();

/// The recorded program has just run on this core. Any thread may call it.
void noteProgramOnCore(int core);

/// Keeps one thread off the program's cores.
class CoreAvoider {
public:
  /// 0 for the thread that calls update().
  explicit CoreAvoider(pid_t thread = 0) : thread_(thread) {}

  /// Call it every few milliseconds. Soon after the last sample, the thread gets all cores back.
  void update();

private:
  pid_t thread_;
  std::optional<cpu_set_t> chosen_;
};

} // namespace heatlens
