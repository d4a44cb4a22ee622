// The kernel drops a signal that a program ignores, unless the program is traced. Then the signal
// wakes a thread, and breaks off the system call that it is in. Most calls start again by
// themselves, but some fail with EINTR, and a transfer that has begun returns early.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <sys/types.h>

#include <chrono>
#include <map>
#include <vector>

namespace heatlens {

/// For a thread that is stopped with `signal`. If it ignores that, its call does not fail of it.
void restartCallIfIgnored(pid_t thread, int signal);

/// The usual ignored signal is SIGCHLD, and the tracer chooses its moment: the parent only gets it
/// once the tracer has reaped the child. So that waits while the parent may be in a transfer.
class HeldEndings {
public:
  void noteFork(pid_t parentThread, pid_t child) { parents_[child] = parentThread; }

  /// For a thread that has ended. If this returns true, it is not to be reaped yet.
  bool holds(pid_t child);
  bool empty() const { return held_.empty(); }

  /// These return the children that are to be reaped now.
  std::vector<pid_t> takeDue();
  std::vector<pid_t> takeChildrenOf(pid_t parentThread);

private:
  using Clock = std::chrono::steady_clock;
  struct Held {
    pid_t parent = 0;
    Clock::time_point since;
    Clock::time_point lastTransfer;

    bool isDue();
  };

  std::vector<pid_t> takeIf(llvm::function_ref<bool(Held &)> isTaken);

  std::map<pid_t, pid_t> parents_;
  std::map<pid_t, Held> held_;
};

} // namespace heatlens
