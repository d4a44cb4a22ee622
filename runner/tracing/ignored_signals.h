// The kernel drops a signal that a program ignores, unless the program is traced. Then the signal
// wakes a thread, and breaks off the system call that it is in. Most calls start again by
// themselves. But some fail with EINTR, and a transfer that has begun returns early.
//
// The thread stops for the signal before it sees such a result. So the tracer makes it go on with
// the call, and the program gets the result that it would have had alone. heatlens's own signals
// never need this, since they only come while a thread runs.
#pragma once

#include "runner/tracing/transfer.h"

#include <chrono>

namespace heatlens {

/// Keeps ignored signals from breaking off the system calls of one thread.
class CallGuard {
public:
  explicit CallGuard(pid_t thread = 0) : thread_(thread) {}

  /// The thread is stopped, and about to get this signal. Returns whether it ignores that.
  bool onSignal(int signal);
  /// The thread is stopped for any signal, and one that it ignores has woken it.
  void mendCall();
  /// The thread is stopped on its way out of a call, which an ignored signal may have ended.
  void onCallResult(int64_t result, bool mayBeWoken);

  bool wantsCallResults() const { return transfer_ || firstRestart_; }
  /// The thread's registers are not its own until the transfer ends.
  bool isTransferring() const { return transfer_.has_value(); }

private:
  using Clock = std::chrono::steady_clock;

  enum class Stop { ForSignal, AfterCall };

  void restart(ThreadRegisters registers, Stop stop);
  void mendTransfer();
  void endTransfer();

  pid_t thread_;
  std::optional<Transfer> transfer_;
  /// Of the call that the thread is in.
  std::optional<Clock::time_point> firstRestart_;
};

// A thread that goes on after a stop takes any signal that waits for its process. If that signal
// has woken another thread, this one then leaves its call with no stop, and cannot be guarded. So
// the tracer waits briefly at two moments.

/// Whether one waits for any thread of the process, of which this is a stopped one.
bool hasSharedIgnoredSignal(pid_t thread);
/// Before a stopped thread goes on. Returns false if no other thread took the signal in time.
bool leaveIgnoredSignalsToOthers(pid_t thread);
/// Before a process that has ended is reaped, which sends its parent SIGCHLD.
void letParentsThreadsSettle(pid_t child);

} // namespace heatlens
