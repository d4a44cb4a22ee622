#include "runner/tracing/injected_calls.h"
#include "runner/tracing/perf_event.h"
#include "runner/tracing/stops.h"

#include <sys/ioctl.h>

#include <random>

namespace heatlens {
namespace {

/// One that does nothing if it comes after the tracer has gone. 0 if the thread has none.
int harmlessSignalFor(pid_t thread) {
  const ThreadStatus status(thread);
  if (status.ignores(reservedSignal) || status.catches(reservedSignal))
    return reservedSignal;
  for (const int ignoredByDefault : {SIGURG, SIGWINCH})
    if (!status.catches(ignoredByDefault) && !status.blocks(ignoredByDefault))
      return ignoredByDefault;
  return 0;
}

class EventClock : public TraceListener {
public:
  explicit EventClock(StopHandler &handler) : handler_(handler) {}

  void onAttach(Tracee &tracee) override { start(tracee.id.thread); }
  void onBirth(Tracee &tracee) override { start(tracee.id.thread); }

  void onExec(Tracee &tracee) override {
    std::optional<InjectedCalls> calls = InjectedCalls::begin(tracee);
    if (calls)
      calls->makeSignalHarmless();
    if (calls && calls->goOn(tracee))
      setups_[tracee.id.thread] = std::move(*calls);
    else
      start(tracee.id.thread);
  }

  void onCall(Tracee &tracee, const SystemCall &call) override {
    if (!call.result || setups_.at(tracee.id.thread).goOn(tracee))
      return;
    setups_.erase(tracee.id.thread);
    start(tracee.id.thread);
  }

  bool takesSignal(Tracee &tracee, const siginfo_t &signal) override {
    const auto clock = clocks_.find(tracee.id.thread);
    if (clock == clocks_.end() || signal.si_signo != clock->second.signal ||
        !llvm::is_contained({POLL_IN, POLL_HUP}, signal.si_code) ||
        signal.si_fd != clock->second.event.get())
      return false;
    handler_.onStop(tracee.id, handler_.interval());
    // An attached process may have begun to use the signal that stood in for the reserved one.
    if (clock->second.signal != reservedSignal && !chooseSignal(clock->second, tracee.id.thread))
      return true;
    // A fixed interval could fall in step with the program.
    arm(clock->second, std::uniform_real_distribution(0.5, 1.5)(random_));
    return true;
  }

  void onGone(const Tracee &tracee) override {
    clocks_.erase(tracee.id.thread);
    setups_.erase(tracee.id.thread);
    handler_.onGone(tracee.id);
  }

private:
  struct Clock {
    Descriptor event;
    int signal = 0;
  };

  static bool chooseSignal(Clock &clock, pid_t thread) {
    clock.signal = harmlessSignalFor(thread);
    return clock.signal != 0 && ::fcntl(clock.event.get(), F_SETSIG, clock.signal) == 0;
  }

  void start(pid_t thread) {
    Clock clock = {openEvent(userClockEvent(), thread, -1)};
    const f_owner_ex owner = {F_OWNER_TID, thread};
    const int event = clock.event.get();
    if (!chooseSignal(clock, thread) || ::fcntl(event, F_SETOWN_EX, &owner) != 0 ||
        ::fcntl(event, F_SETFL, O_ASYNC) != 0)
      return;
    // Starting anywhere in an interval gives a short thread its fair chance of a sample.
    arm(clock, std::uniform_real_distribution(0.0, 1.0)(random_));
    clocks_[thread] = std::move(clock);
  }

  /// For one signal only, so that none can pile up.
  void arm(const Clock &clock, double intervals) {
    const auto period = uint64_t(1 + intervals * double(handler_.interval().count()));
    ::ioctl(clock.event.get(), PERF_EVENT_IOC_PERIOD, &period);
    ::ioctl(clock.event.get(), PERF_EVENT_IOC_REFRESH, 1);
  }

  StopHandler &handler_;
  std::map<pid_t, Clock> clocks_;
  std::map<pid_t, InjectedCalls> setups_;
  std::minstd_rand random_;
};

} // namespace

std::unique_ptr<TraceListener> makeEventClock(StopHandler &handler) {
  return std::make_unique<EventClock>(handler);
}

} // namespace heatlens
