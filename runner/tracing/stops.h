// Stops each running thread now and then, for a sample.
//
// A stop at a moment that the wall clock chose may break off a system call, and a write then does
// only a part. A clock of the thread's own CPU time cannot do that: its signal comes on the way
// back to the thread's code. The tracer takes that signal, so the program never sees it.
//
// The signal is one that the C library keeps for itself, so no program blocks it or waits for it.
// It is ignored or handled harmlessly, which matters if heatlens dies or leaves a daemon behind.
#pragma once

#include "indexer/profile/recording.h"
#include "runner/run/subject.h"
#include "runner/tracing/tracer.h"

namespace heatlens {

enum class StopClock {
  /// perf_event's clock of a thread. It counts only user code, and is precise.
  Event,
  /// A POSIX timer, which each thread is made to create. It fires at the kernel's ticks, and counts
  /// time in the kernel too.
  Timer,
  /// It may cut a system call short, so it is only used if the user asks for it.
  Wall
};

/// The best of those that cannot harm the subject. Throws, with the fix, if there is none, unless
/// `mayInterrupt`. `eventRefusal` says why perf_event is not to be had, or is empty.
StopClock chooseStopClock(const Subject &subject, const std::string &eventRefusal,
                          bool mayInterrupt);
Sampler samplerOf(StopClock clock);
/// The shortest time between two stops of a thread.
std::chrono::nanoseconds resolutionOf(StopClock clock);

/// It is called on the tracer's thread.
class StopHandler {
public:
  virtual ~StopHandler() = default;

  /// How much CPU time a thread is to use between two stops, on average.
  virtual std::chrono::nanoseconds interval() = 0;
  /// For a thread that is about to start, or with `isNewborn` false to become another program.
  virtual void onStart(ThreadId /*id*/, bool /*isNewborn*/) {}
  /// `cpuTime` is about what the thread has used since its last stop.
  virtual void onStop(ThreadId id, std::chrono::nanoseconds cpuTime) = 0;
  /// For a process also when it calls exec.
  virtual void onGone(ThreadId id) = 0;
};

class Stops : public Observer {
public:
  Stops(StopClock clock, bool isAttached, StopHandler &handler)
      : clock_(clock), isAttached_(isAttached), handler_(handler) {}

  void begin(pid_t process) override;
  void end() override;

private:
  const StopClock clock_;
  const bool isAttached_;
  StopHandler &handler_;
  std::unique_ptr<TraceListener> listener_;
  std::optional<Tracer> tracer_;
};

std::unique_ptr<TraceListener> makeEventClock(StopHandler &handler);
std::unique_ptr<TraceListener> makeTimerClock(StopHandler &handler);
std::unique_ptr<TraceListener> makeWallClock(StopHandler &handler);

} // namespace heatlens
