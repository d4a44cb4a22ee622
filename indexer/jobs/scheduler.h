#pragma once

#include "indexer/support/progress.h"

#include <condition_variable>
#include <mutex>
#include <vector>

/// Decides which heavy work has the cores. The most urgent work runs, one piece to a core. Work
/// that has started and is overtaken is paused, not thrown away, so a file that the user turns to
/// never waits for a long compile. Paused work keeps its memory, so only a little more than there
/// are cores may have started, and the more urgent a piece is, the more of that margin it may use.
namespace heatlens {

struct Needs {
  /// False for work that only waits, such as a download.
  bool usesCore = true;
  /// An estimate of the peak.
  uint64_t bytes = 0;
};

/// Any thread may use it.
class Scheduler {
public:
  Scheduler(unsigned cores, uint64_t bytes) : cores_(cores), bytes_(bytes) {}

  /// With all cores and half of the memory.
  static Scheduler &ofProcess();

  /// A place in the queue, until it is destroyed. Its holder must not wait for other turns.
  class Turn {
  public:
    Turn(Scheduler &scheduler, Needs needs, const Progress &progress);
    Turn(const Turn &) = delete;
    Turn &operator=(const Turn &) = delete;
    ~Turn();

    /// The work counts as started from the first yes. After a no, it should pause.
    bool mayRun();
    /// Returns once it may run. Throws Cancelled.
    void wait();

  private:
    friend class Scheduler;

    Scheduler &scheduler_;
    const Needs needs_;
    const Progress &progress_;
    bool hasStarted_ = false;
  };

private:
  bool grants(Turn &asking);

  const unsigned cores_;
  const uint64_t bytes_;
  std::mutex mutex_;
  std::condition_variable turnEnded_;
  /// In the order of their arrival.
  std::vector<Turn *> turns_;
};

} // namespace heatlens
