// Where the threads of a recording spent their lives. An index stores this with tags, so fields go
// at the end of their structs. Times are nanoseconds, and moments count from the recording's start.
#pragma once

#include "indexer/profile/record.h"

#include <string>
#include <vector>

namespace heatlens {

/// Recordings store the values too.
enum class WaitKind {
  Other,
  Lock,
  Condition,
  Barrier,
  /// For a thread or a child process to end.
  Join,
  Sleep,
  Io,
  /// In poll() or select(), which both clients and servers use.
  Poll,
  /// In epoll_wait() or accept().
  Listening,
  Signal,
  /// The sampler had stopped it. That is no wait of the program's.
  Paused
};

struct RecordedStack {
  struct Frame {
    FunctionId function = none;
    uint32_t offset = 0;
  };
  /// The outermost comes first.
  std::vector<Frame> frames;
};

/// Where the thread was that another one waited for.
struct RecordedHolder {
  uint32_t stack = 0;
  uint64_t time = 0;
  bool isWaiting = false;
};

/// All waits of one kind with one stack.
struct RecordedWait {
  /// None for waiting that was measured, and never seen.
  uint32_t stack = none;
  WaitKind kind = WaitKind::Other;
  uint64_t time = 0;
  /// The thread had nothing to do.
  bool isIdle = false;
  /// The symbol of the variable that is or holds the lock, or "".
  std::string lock;
  /// For the rest of the time the holder is unknown.
  std::vector<RecordedHolder> holders;
};

struct ThreadLife {
  uint32_t id = 0;
  std::string name;
  /// The outermost function of the user's, or "".
  std::string entry;
  /// The options choose it. The next five are 0 otherwise, and are of the chosen range.
  bool isChosen = false;
  /// These add up to its life.
  uint64_t running = 0;
  uint64_t queued = 0;
  uint64_t waiting = 0;
  /// Parts of `running` and of `waiting`.
  uint64_t kernel = 0;
  uint64_t idle = 0;
  /// From this step of the timeline on, a byte for each of Waiting::State in each step: the percent
  /// of the step that the thread was in that state. No option narrows it.
  uint32_t firstStep = 0;
  std::string steps;
};

/// One long wait.
struct Stall {
  /// Indexes in Waiting.
  uint32_t thread = 0;
  uint32_t wait = 0;
  uint64_t start = 0;
  uint64_t length = 0;
};

struct RunTime {
  uint64_t wall = 0;
  /// About how much sooner it would have ended, had no thread been queued for a core.
  uint64_t queued = 0;
};

struct Waiting {
  enum State { Running, Queued, Blocked, Idle, StateCount };
  static constexpr uint32_t timelineSteps = 1000;

  /// Empty if the recording does not tell when threads waited.
  std::vector<ThreadLife> threads;
  std::vector<RecordedStack> stacks;
  std::vector<RecordedWait> waits;
  /// The longest comes first.
  std::vector<Stall> stalls;
  std::vector<RunTime> runs;
  /// Of the whole recording, and the chosen range of it.
  uint64_t length = 0;
  uint64_t from = 0;
  uint64_t to = 0;

  bool isKnown() const { return !threads.empty(); }
  /// Over all chosen threads.
  uint64_t sum(uint64_t ThreadLife::*state) const {
    uint64_t total = 0;
    for (const ThreadLife &thread : threads)
      total += thread.*state;
    return total;
  }
};

} // namespace heatlens
