#include "runner/tracing/stops.h"

#include "runner/tracing/machine.h"

#include <llvm/Support/VersionTuple.h>

#include <sys/utsname.h>

namespace heatlens {
namespace {

/// Before Linux 5.10, a timer's signal could come in the middle of a system call.
bool areTimersSafe() {
  utsname system = {};
  ::uname(&system);
  llvm::StringRef release = system.release;
  unsigned major = 0;
  unsigned minor = 0;
  if (release.consumeInteger(10, major) || !release.consume_front(".") ||
      release.consumeInteger(10, minor))
    return false;
  return llvm::VersionTuple(major, minor) >= llvm::VersionTuple(5, 10);
}

} // namespace

StopClock chooseStopClock(const Subject &subject, const std::string &eventRefusal,
                          bool mayInterrupt) {
  if (eventRefusal.empty())
    return StopClock::Event;
  if (!Architecture::host().canStopThreads)
    fail("heatlens needs perf_event on this architecture. {0}", eventRefusal);
  // A thread has to be stopped to be given its timer, and that is only safe at its start.
  if (!subject.isAttached() && areTimersSafe())
    return StopClock::Timer;
  if (mayInterrupt)
    return StopClock::Wall;
  fail("{0} cannot be sampled safely without perf_event. {1}\n{2} --interrupt, which may cut one "
       "of its writes short, as a signal would.",
       subject.isAttached() ? text("process {0}", subject.process)
                            : "On this old kernel, a program",
       eventRefusal, subject.isAttached() ? "Or let heatlens start the program, or add" : "Or add");
}

Sampler samplerOf(StopClock clock) {
  return clock == StopClock::Event   ? Sampler::PerfEvent
         : clock == StopClock::Timer ? Sampler::Timer
                                     : Sampler::Interrupt;
}

std::chrono::nanoseconds resolutionOf(StopClock clock) {
  if (clock == StopClock::Wall)
    return std::chrono::milliseconds(1);
  timespec tick = {};
  if (clock == StopClock::Timer)
    ::clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  return std::chrono::nanoseconds(tick.tv_nsec);
}

void Stops::begin(pid_t process) {
  listener_ = clock_ == StopClock::Event   ? makeEventClock(handler_)
              : clock_ == StopClock::Timer ? makeTimerClock(handler_)
                                           : makeWallClock(handler_);
  tracer_.emplace(process, isAttached_, *listener_);
}

void Stops::end() {
  tracer_->finish();
  tracer_.reset();
}

} // namespace heatlens
