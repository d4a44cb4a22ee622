#include "runner/tracing/ignored_signals.h"

#include "runner/run/process_tree.h"

#include <sys/ptrace.h>
#include <sys/syscall.h>

#include <csignal>
#include <llvm/ADT/Sequence.h>
#include <map>
#include <thread>

namespace heatlens {
namespace {

using namespace std::chrono_literals;

bool ignores(const ThreadStatus &thread, int signal) {
  // Not SIGCONT: a call fails after a stop whether it is traced or not.
  const bool isIgnoredByDefault = llvm::is_contained({SIGCHLD, SIGWINCH, SIGURG}, signal);
  return thread.ignores(signal) || (isIgnoredByDefault && !thread.catches(signal));
}

bool awaitsRealSignal(const ThreadStatus &thread) {
  const uint64_t pending = thread.number("SigPnd", 16) | thread.number("ShdPnd", 16);
  return llvm::any_of(llvm::seq(1, 65), [&](int signal) {
    return pending >> (signal - 1) & 1 && !ignores(thread, signal);
  });
}

/// Of a wait for events, as a server's loop makes it.
std::optional<std::chrono::milliseconds> timeoutOf(const ThreadRegisters &registers) {
  bool waitsForEvents = registers.systemCall == SYS_epoll_pwait;
#ifdef SYS_epoll_wait
  waitsForEvents |= registers.systemCall == SYS_epoll_wait;
#endif
  const auto timeout = int(registers.callArguments()[3]);
  return waitsForEvents && timeout >= 0 ? std::optional(timeout * 1ms) : std::nullopt;
}

std::string runTimeOf(pid_t thread) {
  return llvm::StringRef(threadFile(thread, "schedstat")).split(' ').first.str();
}

/// Returns whether the condition has ended.
bool waitWhile(llvm::function_ref<bool()> condition) {
  // A thread that is ready to run gets a core within a few time slices.
  constexpr auto longestWait = 30ms;
  const auto start = std::chrono::steady_clock::now();
  while (condition()) {
    if (std::chrono::steady_clock::now() > start + longestWait)
      return false;
    std::this_thread::sleep_for(50us);
  }
  return true;
}

} // namespace

bool CallGuard::onSignal(int signal) {
  if (ignores(ThreadStatus(thread_), signal)) {
    mendCall();
    return true;
  }
  // This one would have ended the call anyway.
  if (transfer_)
    endTransfer();
  firstRestart_.reset();
  return false;
}

void CallGuard::mendCall() {
  const std::optional<ThreadRegisters> registers = ThreadRegisters::of(thread_);
  if (registers && registers->isInCall() && registers->callResult() == -EINTR)
    restart(*registers, Stop::ForSignal);
  else
    mendTransfer();
}

void CallGuard::mendTransfer() {
  const std::optional<ThreadRegisters> registers = ThreadRegisters::of(thread_);
  if (transfer_ || !registers || !registers->isInCall())
    return;
  transfer_ = Transfer::ifCutShort(thread_, *registers);
  if (transfer_)
    transfer_->nextStep().giveTo(thread_);
}

// A call starts again with its whole timeout. Frequent signals must not keep that from ending.
void CallGuard::restart(ThreadRegisters registers, Stop stop) {
  const Clock::time_point now = Clock::now();
  firstRestart_ = firstRestart_.value_or(now);
  if (const auto timeout = timeoutOf(registers); timeout && now >= *firstRestart_ + *timeout) {
    registers.setCallResult(0);
    firstRestart_.reset();
  } else if (stop == Stop::ForSignal) {
    registers.restartCall();
  } else {
    registers.prepareCall(registers.programCounter() - Architecture::host().systemCallCode.size(),
                          registers.systemCall, registers.callArguments());
  }
  registers.giveTo(thread_);
}

// While the thread is stopped here, another may take the signal. It then gets no second stop.
void CallGuard::onCallResult(int64_t result, bool mayBeWoken) {
  if (result != -EINTR)
    firstRestart_.reset();
  const bool wasTransferring = transfer_.has_value();
  if (transfer_ && transfer_->goesOnAfter(result))
    return transfer_->nextStep().giveTo(thread_);
  if (transfer_)
    endTransfer();
  // With any other result, the call met the end of its file or an error.
  constexpr int64_t restartWanted = -512;
  if (!mayBeWoken || !(result > 0 || result == -EINTR || result == restartWanted))
    return;
  if (wasTransferring || result > 0)
    mendTransfer();
  else if (const auto registers = ThreadRegisters::of(thread_);
           registers && result == -EINTR && !awaitsRealSignal(ThreadStatus(thread_)))
    restart(*registers, Stop::AfterCall);
}

void CallGuard::endTransfer() {
  transfer_->outcome().giveTo(thread_);
  transfer_.reset();
}

bool hasSharedIgnoredSignal(pid_t thread) {
  std::array<siginfo_t, 4> pending = {};
  const __ptrace_peeksiginfo_args wanted = {0, PTRACE_PEEKSIGINFO_SHARED, int(pending.size())};
  const long count = ::ptrace(PTRACE_PEEKSIGINFO, thread, &wanted, pending.data());
  if (count <= 0)
    return false;
  const ThreadStatus status(thread);
  // A new thread blocks all signals only for a moment, so the first thread's mask counts too.
  const ThreadStatus first(pid_t(status.number("Tgid")));
  return status.number("Threads") > 1 &&
         llvm::any_of(llvm::ArrayRef(pending).take_front(count), [&](const siginfo_t &signal) {
           return ignores(status, signal.si_signo) &&
                  !(status.blocks(signal.si_signo) && first.blocks(signal.si_signo));
         });
}

bool leaveIgnoredSignalsToOthers(pid_t thread) {
  return waitWhile([&] { return hasSharedIgnoredSignal(thread); });
}

void letParentsThreadsSettle(pid_t child) {
  const ThreadStatus ended(child);
  const auto parent = pid_t(ended.number("PPid"));
  const ThreadStatus status(parent);
  if (pid_t(ended.number("Tgid")) != child || !status.number("TracerPid") ||
      status.number("Threads") < 2 || status.catches(SIGCHLD) || status.ignores(SIGCHLD))
    return;
  // A thread is past its last stop once it sleeps, or once the scheduler has counted more for it.
  std::map<pid_t, std::string> unsettled;
  for (const ThreadId &id : threadsUnder(parent))
    if (id.process == parent)
      unsettled[id.thread] = runTimeOf(id.thread);
  waitWhile([&] {
    std::erase_if(unsettled, [](const auto &entry) {
      return ThreadStatus(entry.first).state() != 'R' || runTimeOf(entry.first) != entry.second;
    });
    return !unsettled.empty();
  });
}

} // namespace heatlens
