// Divides a thread's life among running, being queued for a core, and waiting.
//
// Neither source tells all three. Records of context switches give the exact times on a core, and
// say whether the thread left it unwillingly. But to them a thread that has been woken is still
// waiting, until it gets a core. The scheduler's own totals have that time in the queue, but they
// lag: they lack the current turn, and the current stay in the queue.
//
// So a balance may overstate the waiting until a later one corrects it. settle() then carries each
// correction back.
#pragma once

#include <cstdint>
#include <vector>

namespace heatlens {

/// A thread's totals at one moment. For the rest of its life so far it was preempted. Recordings
/// store this with tags.
struct Balance {
  uint64_t time = 0;
  uint64_t running = 0;
  /// Queued for a core, after a wait.
  uint64_t woken = 0;
  uint64_t waiting = 0;
};

class ThreadClock {
public:
  enum class State { Running, Preempted, Waiting };
  /// What the scheduler has counted since the thread's birth.
  struct Totals {
    uint64_t running = 0;
    uint64_t queued = 0;
  };

  ThreadClock(uint64_t birth, State state, bool hasSwitches);

  State state() const { return state_; }
  bool hasSwitches() const { return hasSwitches_; }
  const Balance &balance() const { return now_; }

  /// For a record of a context switch.
  void switchTo(State state, uint64_t time);
  /// Records were lost. From now on only read() tells the state.
  void forgetSwitches() { hasSwitches_ = false; }
  void read(const Totals &totals, bool isWaiting, uint64_t time);
  void end(uint64_t time);

  /// Balances closer than this to the one before are not kept.
  uint64_t spacing = 1'000'000;
  /// In order. Between two of them, the thread's states are taken to be evenly mixed.
  std::vector<Balance> balances;

private:
  void advance(uint64_t time);
  void readWithoutSwitches(const Totals &totals, bool isWaiting);
  /// Keeps both ends of any long stretch, and thins out the rest.
  void keep(const Balance &before);

  const uint64_t birth_;
  State state_;
  bool hasSwitches_;
  Balance now_;
  uint64_t lastKept_;
  uint64_t lastQueued_ = 0;
  /// The time that idle cores took to start it after its waits.
  uint64_t wakingCores_ = 0;
};

/// Makes each total only rise.
void settle(std::vector<Balance> &balances);

} // namespace heatlens
