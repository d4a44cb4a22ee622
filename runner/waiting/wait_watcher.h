// Finds out where a program's threads wait, with no privilege and without stopping them.
//
// Every few milliseconds, at random moments, it looks at the threads through /proc. One that is in
// a new wait has its stack copied. The moments get rarer as the looks get costlier, so that they
// take a fixed share of a core.
//
// With the kernel's records of context switches, only the threads that have switched need a look.
// Without them, a thread is looked at less often the longer it has been still.
#pragma once

#include "indexer/recording/waits/journal.h"
#include "runner/run/sockets.h"
#include "runner/run/subject.h"
#include "runner/waiting/awaited.h"

#include <future>
#include <map>
#include <random>

namespace heatlens {

struct ThreadEvent {
  enum class Kind {
    Born,
    /// It has lived unseen until now.
    Found,
    Ended,
    SwitchedIn,
    Preempted,
    Blocked,
    /// Without records of switches: it has run or ended, so it needs a look.
    Stirred,
    SwitchesLost
  };
  Kind kind = Kind::Born;
  ThreadId id;
  uint64_t time = 0;
};

/// A thread in a new wait. Each becomes the journal's next sighting.
struct Parked {
  ThreadId id;
  BlockedCall call;
  Awaited awaited;
  std::string stack;
};

/// What one round of looks has found.
struct Watched {
  uint64_t time = 0;
  std::vector<Parked> parked;
  /// Without files, stacks and sightings.
  Journal journal;
};

/// The sampler that a watcher works beside. It is called on the watcher's thread.
class WatchHost {
public:
  virtual ~WatchHost() = default;
  /// If not, it samples by stopping threads.
  virtual bool hasSwitches() const = 0;
  /// All that happened up to `time` and has not been told, in order.
  virtual std::vector<ThreadEvent> takeEvents(uint64_t time) = 0;
  virtual void add(Watched watched) = 0;
};

class WaitWatcher : public Observer {
public:
  /// It begins after `sampler`, and ends before it.
  WaitWatcher(Observer &sampler, WatchHost &host, bool isAttached)
      : sampler_(sampler), host_(host), isAttached_(isAttached) {}
  ~WaitWatcher() override { stop(); }

  void begin(pid_t process) override;
  void end() override;

private:
  struct Thread {
    ThreadId id;
    /// In the journal.
    uint32_t index = 0;
    ThreadProbe probe;
    ThreadClock clock;
    /// The counts when it was found, and at the last reading.
    ThreadProbe::Counts first;
    ThreadProbe::Counts last;
    uint64_t lastLook = 0;
    uint64_t lastReading = 0;
    uint64_t stillSince = 0;
    /// Its first switch onto a core since the last look.
    std::optional<uint64_t> resumed;
    uint64_t lastBlocked = 0;
    /// The wait that the last look found, with its call.
    std::optional<Journal::Wait> wait;
    BlockedCall call;
    bool isPaused = false;
    bool isWaitNew = false;
    bool isWaitForEvents = false;
  };
  struct Process {
    std::optional<bool> isInContainer;
    SocketRole role = SocketRole::Unknown;
    /// When to look for its sockets again, and the pause before that.
    uint64_t nextCheck = 0;
    uint64_t pause = 0;
  };

  void watch();
  void stop();
  /// Returns the CPU time of its looks.
  std::chrono::nanoseconds round(bool isLast);
  void take(const ThreadEvent &event);
  void add(ThreadId id, std::optional<uint64_t> birth);
  void lookWithSwitches(Thread &thread, uint64_t now);
  void lookWithoutSwitches(Thread &thread, uint64_t now);
  bool mayRest(const Thread &thread, uint64_t now) const;
  /// Returns whether it has had a core since the last reading.
  bool readClock(Thread &thread, const std::optional<ThreadProbe::Counts> &counts, bool isWaiting,
                 uint64_t now);
  /// The thread's last counts must be from before `call` was read.
  void beginWait(Thread &thread, const BlockedCall &call, uint64_t now);
  void endWait(Thread &thread, uint64_t now);
  Awaited awaitedOf(Thread &thread);
  Thread *threadKnownAs(pid_t ownId, Thread &asker);
  void followHolder(Thread &thread, uint64_t now);
  void checkSockets(pid_t id, uint64_t now);
  void writeBalances(Thread &thread);
  void part(Thread &thread, uint64_t time, bool isLeft);

  Observer &sampler_;
  WatchHost &host_;
  const bool isAttached_;
  bool hasSwitches_ = false;
  std::map<pid_t, Thread> threads_;
  std::map<pid_t, Process> processes_;
  uint32_t threadCount_ = 0;
  uint32_t sightingCount_ = 0;
  uint64_t lastRound_ = 0;
  Watched found_;
  MemoryCopy memory_;
  /// The process that `memory_` is of, in this round.
  pid_t copied_ = 0;
  std::minstd_rand random_;
  std::promise<void> stopping_;
  std::future<void> watching_;
};

} // namespace heatlens
