#pragma once

#include "indexer/recording/waits/thread_clock.h"
#include "indexer/support/descriptor.h"
#include "runner/run/process_tree.h"

#include <array>
#include <optional>

namespace heatlens {

/// Where a thread is blocked.
struct BlockedCall {
  /// -1 outside a system call, as in a page fault.
  long number = -1;
  std::array<uint64_t, 6> arguments = {};
  uint64_t stackPointer = 0;
  uint64_t programCounter = 0;
};

/// Looks at one thread through /proc, which neither stops nor wakes it.
class ThreadProbe {
public:
  explicit ThreadProbe(ThreadId id);

  struct Counts : ThreadClock::Totals {
    /// How often it has got a core.
    uint64_t turns = 0;
  };
  /// Empty if it is gone, has never run, or the kernel keeps none.
  std::optional<Counts> counts() const;
  /// Empty if it runs or is queued, and where one of the next two is set.
  std::optional<BlockedCall> blockedCall();
  bool isGone() const { return isGone_; }
  /// This user may not trace it.
  bool isHidden() const { return isHidden_; }

  /// As ThreadStatus::state().
  char state();
  /// Its id as its own process knows it, which differs in a container.
  pid_t ownId();
  std::string topOfStack(uint64_t stackPointer) const;

private:
  Descriptor open(const char *name) const;

  ThreadId id_;
  Descriptor counts_ = open("schedstat");
  Descriptor call_ = open("syscall");
  Descriptor facts_;
  std::optional<pid_t> ownId_;
  bool isGone_ = false;
  bool isHidden_ = false;
};

} // namespace heatlens
