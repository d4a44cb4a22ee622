#include "runner/trace/visit.h"

#include "indexer/support/error.h"

#include <csignal>
#include <filesystem>
#include <sys/socket.h>
#include <sys/wait.h>

namespace heatlens {
namespace {

// The numbers of x86-64.
enum SystemCall : int64_t {
  Read = 0,
  Write = 1,
  Close = 3,
  Connect = 42,
  SendTo = 44,
  ReceiveFrom = 45,
  GetRandom = 318
};
constexpr uint64_t systemCallBytes = 2;
/// The kernel's codes for a call that it starts again.
constexpr int64_t firstRestart = -516;
constexpr int64_t lastRestart = -512;
constexpr int64_t restartUnlessHandled = -514;
constexpr int systemCallStop = SIGTRAP | 0x80;

/// The registers with the buffer and its length, if the call does all unless it is interrupted.
std::pair<uint64_t *, uint64_t *> wholeTransferOf(ThreadRegisters &r, pid_t thread) {
  const auto readsEndlessDevice = [&] {
    std::error_code error;
    const std::string file =
        std::filesystem::read_symlink(text("/proc/{0}/fd/{1}", thread, r.rdi), error);
    return file == "/dev/zero" || file == "/dev/urandom" || file == "/dev/random";
  };
  if (r.systemCall == GetRandom)
    return {&r.rdi, &r.rsi};
  if (r.systemCall == Write || r.systemCall == SendTo ||
      (r.systemCall == ReceiveFrom && (r.r10 & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL) ||
      (r.systemCall == Read && readsEndlessDevice()))
    return {&r.rsi, &r.rdx};
  return {};
}

} // namespace

Visit::Visit(pid_t process, pid_t thread, Kinship kinship)
    : process_(process), thread_(thread), kinship_(kinship) {
  if (::ptrace(PTRACE_SEIZE, thread, nullptr, PTRACE_O_TRACESYSGOOD) != 0) {
    refusal_ = errno;
    state_ = State::Over;
    return;
  }
  ::ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
}

Visit::~Visit() {
  if (state_ == State::Stopped)
    leave(0);
}

Visit::State Visit::leave(int signal) {
  // If that fails it is being killed, and its end must still be taken.
  const bool hasLeft = ::ptrace(PTRACE_DETACH, thread_, nullptr, signal) == 0;
  if (siginfo_t end = {}; !hasLeft && !isChild())
    ::waitid(P_PID, thread_, &end, WEXITED | __WALL | (thread_ == process_ ? WNOHANG : 0));
  return state_ = State::Over;
}

Visit::State Visit::poll() {
  if (state_ != State::Waiting)
    return state_;
  // A signal that is only looked at stays the thread's, even if heatlens dies now.
  siginfo_t event = {};
  if (::waitid(P_PID, thread_, &event, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0) {
    // A thread that calls exec takes the id of its process.
    const bool mayHaveExecuted = std::exchange(thread_, process_) != process_;
    return mayHaveExecuted ? poll() : state_ = State::Over;
  }
  if (event.si_pid == 0)
    return state_;
  if (event.si_code == CLD_TRAPPED)
    return onStop(event.si_status);
  if (!isChild())
    ::waitid(P_PID, thread_, &event, WEXITED | WNOHANG | __WALL);
  return state_ = State::Over;
}

Visit::State Visit::onStop(int status) {
  const bool isOurs = status == (SIGTRAP | PTRACE_EVENT_STOP << 8);
  const int signal = status >> 8 == 0 && status != systemCallStop ? status : 0;
  std::optional<ThreadRegisters> registers = ThreadRegisters::of(thread_);
  if (!registers)
    return leave(signal);
  if (partial_ && status == systemCallStop && !std::exchange(hasEnteredRest_, true)) {
    ::ptrace(PTRACE_SYSCALL, thread_, nullptr, 0);
    return state_;
  }
  if (partial_) {
    endPartialCall(*registers);
    return leave(signal);
  }
  const auto result = int64_t(registers->rax);
  const bool isInCall = registers->systemCall >= 0;
  if (isInCall && result == -EINTR && registers->systemCall != Close &&
      registers->systemCall != Connect) {
    registers->rax = restartUnlessHandled;
    registers->giveTo(thread_);
    return leave(signal);
  }
  if (!isOurs || (isInCall && result >= firstRestart && result <= lastRestart))
    return leave(signal);
  return isInCall && finishPartialCall(*registers) ? state_ : state_ = State::Stopped;
}

bool Visit::finishPartialCall(const ThreadRegisters &registers) {
  ThreadRegisters again = registers;
  const auto [buffer, length] = wholeTransferOf(again, thread_);
  if (kinship_ == Kinship::Attached || !buffer || int64_t(registers.rax) <= 0 ||
      registers.rax >= *length)
    return false;
  partial_ = registers;
  *buffer += registers.rax;
  *length -= registers.rax;
  again.rax = again.systemCall;
  again.rip -= systemCallBytes;
  again.giveTo(thread_);
  ::ptrace(PTRACE_SYSCALL, thread_, nullptr, 0);
  return true;
}

// If the rest failed or a signal came first, the first part stands, as it would have anyway.
void Visit::endPartialCall(ThreadRegisters registers) {
  const int64_t rest = hasEnteredRest_ ? std::max<int64_t>(0, int64_t(registers.rax)) : 0;
  registers = *partial_;
  registers.rax += rest;
  registers.giveTo(thread_);
}

} // namespace heatlens
