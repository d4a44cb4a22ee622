#include "runner/tracing/machine.h"
#include "runner/tracing/stops.h"

#include <sys/ptrace.h>

namespace heatlens {
namespace {

using Clock = std::chrono::steady_clock;

std::chrono::nanoseconds cpuTimeOfThread(pid_t thread) {
  return std::chrono::nanoseconds(
      std::strtoll(threadFile(thread, "schedstat").c_str(), nullptr, 10));
}

class WallClock : public TraceListener {
public:
  explicit WallClock(StopHandler &handler) : handler_(handler) {}

  void onAttach(Tracee &tracee) override { start(tracee.id.thread); }
  void onBirth(Tracee &tracee) override {
    handler_.onStart(tracee.id, /*isNewborn=*/true);
    start(tracee.id.thread);
  }
  void onExec(Tracee &tracee) override {
    handler_.onStart(tracee.id, /*isNewborn=*/false);
    start(tracee.id.thread);
  }

  bool takesTurns() const override { return true; }

  // Leaving waiting threads alone makes a broken system call rare, but not impossible.
  void onTurn() override {
    if (Clock::now() < lastTurn_ + std::max(handler_.interval(), resolutionOf(StopClock::Wall)))
      return;
    for (const auto &[thread, used] : usedAtLastStop_)
      if (ThreadStatus(thread).state() == 'R')
        ::ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
    lastTurn_ = Clock::now();
  }

  void onInterrupt(Tracee &tracee) override {
    const pid_t thread = tracee.id.thread;
    if (std::optional<ThreadRegisters> registers = ThreadRegisters::of(thread);
        registers && registers->isInCall() && registers->callResult() == -EINTR) {
      registers->restartCall();
      registers->giveTo(thread);
    }
    const std::chrono::nanoseconds used = cpuTimeOfThread(thread);
    const std::chrono::nanoseconds before = std::exchange(usedAtLastStop_[thread], used);
    if (used > before)
      handler_.onStop(tracee.id, used - before);
  }

  void onGone(const Tracee &tracee) override {
    usedAtLastStop_.erase(tracee.id.thread);
    handler_.onGone(tracee.id);
  }

private:
  void start(pid_t thread) { usedAtLastStop_[thread] = cpuTimeOfThread(thread); }

  StopHandler &handler_;
  std::map<pid_t, std::chrono::nanoseconds> usedAtLastStop_;
  Clock::time_point lastTurn_;
};

} // namespace

std::unique_ptr<TraceListener> makeWallClock(StopHandler &handler) {
  return std::make_unique<WallClock>(handler);
}

} // namespace heatlens
