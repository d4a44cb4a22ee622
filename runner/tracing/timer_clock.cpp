// Only a thread's own process can put a timer on its CPU clock, so each thread is made to do that.
#include "runner/tracing/injected_calls.h"
#include "runner/tracing/stops.h"

#include <sys/syscall.h>

#include <random>

namespace heatlens {
namespace {

using namespace std::chrono_literals;

/// No kernel ticks more often. A signal tells how many of these periods have passed.
constexpr std::chrono::nanoseconds period = 1ms;

class TimerClock : public TraceListener {
public:
  explicit TimerClock(StopHandler &handler) : handler_(handler) {}

  void onBirth(Tracee &tracee) override {
    handler_.onStart(tracee.id, /*isNewborn=*/true);
    createTimer(tracee);
  }
  void onExec(Tracee &tracee) override {
    handler_.onStart(tracee.id, /*isNewborn=*/false);
    createTimer(tracee);
  }

  void onCall(Tracee &tracee, const SystemCall &call) override {
    if (!call.result)
      return;
    Thread &thread = threads_.at(tracee.id.thread);
    if (call.number == SYS_timer_create && *call.result == 0) {
      thread.timer = thread.setup.intAt(call.arguments[2]);
      // It is due at once, so that the first tick to hit a short thread gives a sample.
      const itimerspec schedule = {.it_interval = {0, period.count()}, .it_value = {0, 1}};
      thread.setup.add(SYS_timer_settime,
                       {uint64_t(*thread.timer), 0, thread.setup.put(schedule), 0});
    }
    thread.setup.goOn(tracee);
  }

  bool takesSignal(Tracee &tracee, const siginfo_t &signal) override {
    const auto thread = threads_.find(tracee.id.thread);
    if (thread == threads_.end() || signal.si_signo != reservedSignal || signal.si_code != SI_TIMER)
      return false;
    std::chrono::nanoseconds spent = period * (1 + signal.si_overrun);
    // The first sample also stands for the time after the last, and for threads that no tick hit.
    if (!std::exchange(thread->second.hasSample, true))
      spent = std::max(spent, tick_);
    const std::chrono::nanoseconds interval = std::max(spent, handler_.interval());
    if (std::bernoulli_distribution(1.0 * spent / interval)(random_))
      handler_.onStop(tracee.id, interval);
    return true;
  }

  void onGone(const Tracee &tracee) override {
    const auto [process, id] = tracee.id;
    const auto thread = threads_.extract(id);
    if (id == process)
      spentTimers_.erase(process);
    else if (thread && thread.mapped().timer && threads_.contains(process))
      spentTimers_[process].push_back(*thread.mapped().timer);
    handler_.onGone(tracee.id);
  }

private:
  struct Thread {
    InjectedCalls setup;
    std::optional<int> timer;
    bool hasSample = false;
  };

  void createTimer(Tracee &tracee) {
    std::optional<InjectedCalls> begun = InjectedCalls::begin(tracee);
    if (!begun)
      return;
    InjectedCalls &calls = (threads_[tracee.id.thread] = {std::move(*begun)}).setup;
    calls.makeSignalHarmless();
    // A timer outlives its thread, and counts towards a limit.
    for (const int timer : std::exchange(spentTimers_[tracee.id.process], {}))
      calls.add(SYS_timer_delete, {uint64_t(timer)});
    sigevent notification = {.sigev_signo = reservedSignal, .sigev_notify = SIGEV_THREAD_ID};
    // In a container, the thread knows itself by another number.
    notification._sigev_un._tid = ThreadStatus(tracee.id.thread).innermostId();
    calls.add(SYS_timer_create, {CLOCK_THREAD_CPUTIME_ID, calls.put(notification), calls.put(0)});
    calls.goOn(tracee);
  }

  StopHandler &handler_;
  const std::chrono::nanoseconds tick_ = resolutionOf(StopClock::Timer);
  std::map<pid_t, Thread> threads_;
  /// By process, those of threads that have ended.
  std::map<pid_t, std::vector<int>> spentTimers_;
  std::minstd_rand random_;
};

} // namespace

std::unique_ptr<TraceListener> makeTimerClock(StopHandler &handler) {
  return std::make_unique<TimerClock>(handler);
}

} // namespace heatlens
