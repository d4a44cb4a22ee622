// Only a thread's own process can put a timer on its CPU clock. So each thread, before its first
// instruction, is made to do the system calls for that. Its registers and its signal mask are then
// put back. The calls' arguments lie in the unused part of its stack.
#include "runner/tracing/machine.h"
#include "runner/tracing/stops.h"
#include "runner/tracing/traced_program.h"

#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <deque>
#include <random>

namespace heatlens {
namespace {

using namespace std::chrono_literals;

/// No kernel ticks more often. A signal tells how many of these periods have passed.
constexpr std::chrono::nanoseconds period = 1ms;

/// What the system calls point to, in the kernel's layouts.
struct CallData {
  struct {
    uint64_t handler, flags, restorer, mask;
  } ignoring;
  sigevent notification;
  itimerspec schedule;
  int timer;
};

/// A sandbox that the program has entered may kill it for a system call that it does not expect.
bool isInOwnSandbox(pid_t thread) {
  static const ThreadStatus own(::getpid());
  const ThreadStatus status(thread);
  return status.number("Seccomp") != own.number("Seccomp") ||
         status.number("Seccomp_filters") != own.number("Seccomp_filters");
}

class TimerClock : public TraceListener {
public:
  explicit TimerClock(StopHandler &handler) : handler_(handler) {}

  void onBirth(Tracee &tracee) override { beginSetup(tracee); }
  void onExec(Tracee &tracee) override { beginSetup(tracee); }

  void onCall(Tracee &tracee, const SystemCall &call) override {
    if (!call.result)
      return;
    Setup &setup = setups_.at(tracee.id.thread);
    if (call.number == SYS_timer_create && *call.result == 0)
      startTimer(tracee.id, setup);
    goOnWithSetup(tracee, setup);
  }

  bool takesSignal(Tracee &tracee, const siginfo_t &signal) override {
    if (signal.si_signo != reservedSignal || signal.si_code != SI_TIMER)
      return false;
    const std::chrono::nanoseconds spent = period * (1 + signal.si_overrun);
    const std::chrono::nanoseconds interval = std::max(spent, handler_.interval());
    if (std::bernoulli_distribution(1.0 * spent / interval)(random_))
      handler_.onStop(tracee.id, interval);
    return true;
  }

  void onGone(const Tracee &tracee) override {
    const auto [process, thread] = tracee.id;
    setups_.erase(thread);
    const auto timer = timers_.extract(thread);
    if (thread == process)
      spentTimers_.erase(process);
    else if (timer && timers_.contains(process))
      spentTimers_[process].push_back(timer.mapped());
    handler_.onGone(tracee.id);
  }

private:
  struct Call {
    long number;
    std::vector<uint64_t> arguments;
  };
  struct Setup {
    ThreadRegisters registers;
    uint64_t signalMask = 0;
    uint64_t instruction = 0;
    /// The address of the CallData.
    uint64_t data = 0;
    std::deque<Call> calls;
  };

  void beginSetup(Tracee &tracee) {
    const auto [process, thread] = tracee.id;
    const std::optional<ThreadRegisters> registers = ThreadRegisters::of(thread);
    if (!registers || isInOwnSandbox(thread))
      return;
    Setup setup = {.registers = *registers,
                   .instruction = systemCallAddressIn(thread),
                   .data = llvm::alignDown(registers->freeStack() - sizeof(CallData), 16)};
    if (setup.instruction == 0 || !writeData(thread, setup.data))
      return;
    // A process that has no threads yet has no handler for the signal.
    if (const ThreadStatus status(thread); !status.catches(reservedSignal))
      setup.calls.push_back({SYS_rt_sigaction,
                             {reservedSignal, setup.data + offsetof(CallData, ignoring), 0,
                              sizeof setup.signalMask}});
    // A timer outlives its thread, and counts towards a limit.
    for (const int timer : std::exchange(spentTimers_[process], {}))
      setup.calls.push_back({SYS_timer_delete, {uint64_t(timer)}});
    setup.calls.push_back({SYS_timer_create,
                           {CLOCK_THREAD_CPUTIME_ID, setup.data + offsetof(CallData, notification),
                            setup.data + offsetof(CallData, timer)}});

    // No handler may run on the altered registers.
    const uint64_t all = UINT64_MAX;
    ::ptrace(PTRACE_GETSIGMASK, thread, sizeof all, &setup.signalMask);
    ::ptrace(PTRACE_SETSIGMASK, thread, sizeof all, &all);
    tracee.isAltered = true;
    tracee.stopsAtCalls = true;
    goOnWithSetup(tracee, setups_[thread] = std::move(setup));
  }

  static bool writeData(pid_t thread, uint64_t address) {
    CallData data = {.ignoring = {std::bit_cast<uint64_t>(SIG_IGN)},
                     .schedule = {{0, period.count()}, {0, period.count()}}};
    data.notification.sigev_notify = SIGEV_THREAD_ID;
    data.notification.sigev_signo = reservedSignal;
    // In a container, the thread knows itself by another number.
    data.notification._sigev_un._tid = ThreadStatus(thread).innermostId();
    const iovec local = {&data, sizeof data};
    const iovec remote = {std::bit_cast<void *>(address), sizeof data};
    return ::process_vm_writev(thread, &local, 1, &remote, 1, 0) == sizeof data;
  }

  void startTimer(ThreadId id, Setup &setup) {
    const auto timer =
        int(::ptrace(PTRACE_PEEKDATA, id.thread, setup.data + offsetof(CallData, timer), nullptr));
    timers_[id.thread] = timer;
    setup.calls.push_back(
        {SYS_timer_settime, {uint64_t(timer), 0, setup.data + offsetof(CallData, schedule), 0}});
  }

  void goOnWithSetup(Tracee &tracee, Setup &setup) {
    const pid_t thread = tracee.id.thread;
    ThreadRegisters registers = setup.registers;
    if (!setup.calls.empty()) {
      registers.prepareCall(setup.instruction, setup.calls.front().number,
                            setup.calls.front().arguments);
      registers.giveTo(thread);
      setup.calls.pop_front();
      return;
    }
    registers.giveTo(thread);
    ::ptrace(PTRACE_SETSIGMASK, thread, sizeof setup.signalMask, &setup.signalMask);
    tracee.isAltered = false;
    tracee.stopsAtCalls = false;
    setups_.erase(thread);
  }

  StopHandler &handler_;
  /// By thread.
  std::map<pid_t, Setup> setups_;
  std::map<pid_t, int> timers_;
  /// By process, those of threads that have ended.
  std::map<pid_t, std::vector<int>> spentTimers_;
  std::minstd_rand random_;
};

} // namespace

std::unique_ptr<TraceListener> makeTimerClock(StopHandler &handler) {
  return std::make_unique<TimerClock>(handler);
}

} // namespace heatlens
