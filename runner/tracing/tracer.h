// Follows a program with ptrace, through its threads, forks and execs.
//
// Stopping a thread breaks off the system call that it waits in, as a signal does. So the tracer
// never stops one by itself. Threads only stop where the kernel is about to enter or leave their
// code anyway. Attaching stops nothing, and neither does leaving: the kernel lets all threads go
// when the tracer's own thread ends, however heatlens ends.
//
// Being traced has three more effects on a program, which are undone here:
//  - A signal that it ignores wakes it. See ignored_signals.h.
//  - Nobody else can trace it. A process that may try, as the leak checker does, stops at
//    its system calls, and is let go when it does try.
//  - A setuid program would not get its privileges. It is let go, and started again.
#pragma once

#include "runner/run/process_tree.h"
#include "runner/tracing/ignored_signals.h"

#include <csignal>
#include <future>
#include <map>

namespace heatlens {

struct Tracee {
  ThreadId id;
  /// The listener wants onCall().
  bool stopsAtCalls = false;
  /// The listener has changed its registers, so it must not be let go yet.
  bool isAltered = false;
};

/// A system call of the host's architecture, or with the number -1 of another.
struct SystemCall {
  long number = -1;
  std::array<uint64_t, 6> arguments = {};
  /// Empty on the way in.
  std::optional<int64_t> result;
};

/// It is called on the tracer's thread. The thread that it gets is stopped, unless that is said.
class TraceListener {
public:
  virtual ~TraceListener() = default;

  /// For each thread that exists when tracing begins. It is not stopped.
  virtual void onAttach(Tracee &) {}
  /// For a new thread or process, before its first instruction.
  virtual void onBirth(Tracee &) {}
  /// Before the first instruction of a new program. Its threads so far have had onGone().
  virtual void onExec(Tracee &) {}
  virtual void onCall(Tracee &, const SystemCall &) {}
  /// Returns whether it was the listener's own, which the program never sees.
  virtual bool takesSignal(Tracee &, const siginfo_t &) { return false; }
  /// After the listener's PTRACE_INTERRUPT.
  virtual void onInterrupt(Tracee &) {}
  /// It has ended, or is no longer traced.
  virtual void onGone(const Tracee &) {}

  /// A listener that goes by the wall clock gets onTurn() all the time.
  virtual bool takesTurns() const { return false; }
  virtual void onTurn() {}
  /// Once it is, all threads go on untraced.
  virtual bool isDone() const { return false; }
};

class Tracer {
public:
  /// Throws, with the cause and the fix, if ptrace is refused. Unless `isAttached`, the process is
  /// still heatlens, and the listener first hears of it at its exec.
  Tracer(pid_t process, bool isAttached, TraceListener &listener);
  Tracer(const Tracer &) = delete;
  Tracer &operator=(const Tracer &) = delete;
  ~Tracer();

  /// Lets all threads go, and throws what the listener threw.
  void finish();

private:
  using Clock = std::chrono::steady_clock;
  struct Thread : Tracee {
    /// The call that it is in, as it went in.
    SystemCall call;
    CallGuard guard;
    bool isInExec = false;
    bool mayTraceOthers = false;
    bool isLeaving = false;

    bool mustStay() const { return isAltered || guard.isTransferring(); }
  };

  void attach(pid_t process);
  void follow();
  void stop();
  void breakOffTransfers();
  Thread &add(ThreadId id);
  void handle(const siginfo_t &event);
  void onStop(pid_t id, int status);
  Thread &addNewborn(pid_t id);
  void onExecEvent(pid_t process);
  void onCallStop(Thread &thread);
  /// Returns the signal to deliver, or 0.
  int onSignal(Thread &thread, int signal);
  /// Whether an ignored signal may have woken a thread that has stopped for another reason.
  bool mayBeWoken(const Thread &thread) const;
  void makeWayForOtherTracer(Thread &thread);
  void letGo(pid_t id);
  void resume(Thread &thread, int signal);
  void forget(pid_t id);

  const bool isAttached_;
  TraceListener &listener_;
  std::map<pid_t, Thread> threads_;
  /// The last thread to take an ignored signal, and when.
  std::pair<ThreadId, Clock::time_point> lastIgnored_;
  std::atomic<bool> isOver_ = false;
  pthread_t thread_ = {};
  std::future<void> done_;
};

} // namespace heatlens
