#include "runner/tracing/tracer.h"

#include "indexer/support/error.h"
#include "indexer/support/files.h"
#include "runner/tracing/machine.h"
#include "runner/tracing/traced_program.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Errno.h>

#include <sched.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

namespace heatlens {
namespace {

using namespace std::chrono_literals;

constexpr long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
                         PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC;
/// An event is only looked at. A signal then stays the thread's, even if heatlens dies meanwhile.
constexpr int peeking = WNOWAIT | __WALL | __WNOTHREAD;
/// Breaks off the tracer's wait, so that it sees that it is to end.
constexpr int wakeSignal = SIGURG;

[[noreturn]] void failToTrace(pid_t process, int error) {
  const ThreadStatus status(process);
  const bool isOwnChild = llvm::is_contained(descendantsOf(::getpid()), process);
  const std::string scope = readKernelFile("/proc/sys/kernel/yama/ptrace_scope").substr(0, 1);
  std::string cause = "A seccomp filter or a security module forbids it, or the process has "
                      "privileges. A Docker container needs --cap-add SYS_PTRACE";
  if (const uint64_t other = status.number("TracerPid"))
    cause = text("Process {0} is tracing it already. Detach that debugger", other);
  else if (status.number("Uid") != ::getuid())
    cause = "It is another user's. Run heatlens as that user";
  else if (scope == "3")
    cause = "kernel.yama.ptrace_scope is 3, which forbids it until the next boot";
  else if (scope == "2" || (scope == "1" && !isOwnChild))
    cause = text("kernel.yama.ptrace_scope is {0}. Allow it with 'sudo sysctl "
                 "kernel.yama.ptrace_scope={1}'",
                 scope, isOwnChild ? 1 : 0);
  fail("process {0}: ptrace was refused: {1}. {2}", process, llvm::sys::StrError(error), cause);
}

unsigned long eventMessageOf(pid_t thread) {
  unsigned long message = 0;
  ::ptrace(PTRACE_GETEVENTMSG, thread, nullptr, &message);
  return message;
}

/// Empty if there is none yet.
std::optional<siginfo_t> nextEvent(bool mayWait) {
  siginfo_t event = {};
  ::waitid(P_ALL, 0, &event, WSTOPPED | WEXITED | peeking | (mayWait ? 0 : WNOHANG));
  return event.si_pid ? std::optional(event) : std::nullopt;
}

} // namespace

Tracer::Tracer(pid_t process, bool isAttached, TraceListener &listener)
    : isAttached_(isAttached), listener_(listener) {
  struct sigaction waking = {};
  waking.sa_handler = [](int) {};
  ::sigaction(wakeSignal, &waking, nullptr);
  std::promise<void> attached;
  std::future<void> hasAttached = attached.get_future();
  done_ = std::async(std::launch::async, [this, process, attached = std::move(attached)]() mutable {
    thread_ = ::pthread_self();
    const llvm::scope_exit leaving([&] {
      while (!threads_.empty())
        forget(threads_.begin()->first);
    });
    try {
      attach(process);
    } catch (const Error &) {
      return attached.set_exception(std::current_exception());
    }
    attached.set_value();
    follow();
  });
  hasAttached.get();
}

Tracer::~Tracer() { stop(); }

void Tracer::stop() {
  isOver_ = true;
  while (done_.valid() && done_.wait_for(200us) != std::future_status::ready)
    ::pthread_kill(thread_, wakeSignal);
}

void Tracer::finish() {
  stop();
  done_.get();
}

// Threads that start meanwhile are either traced with their parent, or found by the next listing.
void Tracer::attach(pid_t process) {
  int refusal = ESRCH;
  for (bool hasGrown = true; std::exchange(hasGrown, false);)
    for (const ThreadId &id : threadsUnder(process)) {
      if (threads_.contains(id.thread))
        continue;
      if (::ptrace(PTRACE_SEIZE, id.thread, nullptr, options) != 0) {
        refusal = errno;
        continue;
      }
      hasGrown = true;
      Thread &thread = add(id);
      if (isAttached_)
        listener_.onAttach(thread);
    }
  if (threads_.empty())
    failToTrace(process, refusal);
}

Tracer::Thread &Tracer::add(ThreadId id) {
  Thread &thread = threads_[id.thread];
  thread.id = id;
  thread.guard = CallGuard(id.thread);
  return thread;
}

void Tracer::follow() {
  constexpr auto flurryGap = 100us;
  // Once the user is done, a transfer that nobody reads must not keep heatlens for ever.
  constexpr auto longestLastTransfer = 2s;
  Clock::time_point lastEvent;
  std::optional<Clock::time_point> overSince;
  const auto mustStay = [](const auto &entry) { return entry.second.mustStay(); };
  while (!(isOver_ || listener_.isDone()) || llvm::any_of(threads_, mustStay)) {
    listener_.onTurn();
    if (isOver_ && !overSince)
      overSince = Clock::now();
    if (overSince && Clock::now() > *overSince + longestLastTransfer)
      breakOffTransfers();
    // Waking from a wait takes longer than a stop does, so in a flurry of stops the tracer spins.
    const bool isFlurry = Clock::now() < lastEvent + flurryGap;
    if (const std::optional<siginfo_t> event = nextEvent(!isFlurry && !listener_.takesTurns())) {
      handle(*event);
      lastEvent = Clock::now();
    } else if (isFlurry) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(threads_.empty() ? 1ms : 100us);
    }
  }
}

void Tracer::breakOffTransfers() {
  for (const auto &[id, thread] : threads_)
    if (thread.guard.isTransferring())
      ::ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr);
}

void Tracer::handle(const siginfo_t &event) {
  if (event.si_code == CLD_TRAPPED)
    return onStop(event.si_pid, event.si_status);
  forget(event.si_pid);
  letParentsThreadsSettle(event.si_pid);
  // Only after this does the parent learn that the process has ended.
  siginfo_t ending = {};
  ::waitid(P_PID, event.si_pid, &ending, WEXITED | WNOHANG | __WALL);
}

void Tracer::onStop(pid_t id, int status) {
  const int signal = status & 0xff;
  const int event = status >> 8;
  if (event == PTRACE_EVENT_EXEC)
    return onExecEvent(id);
  const bool isNewborn = !threads_.contains(id);
  Thread &thread = isNewborn ? addNewborn(id) : threads_.at(id);
  int delivered = 0;
  if (event == PTRACE_EVENT_STOP && signal != SIGTRAP && !thread.isLeaving) {
    // Job control has stopped it, and it stays so until it is continued.
    ::ptrace(PTRACE_LISTEN, id, nullptr, nullptr);
    return;
  }
  if (event == PTRACE_EVENT_STOP && !isNewborn)
    listener_.onInterrupt(thread);
  else if (event == 0 && signal == (SIGTRAP | 0x80))
    onCallStop(thread);
  else if (event == 0)
    delivered = onSignal(thread, signal);
  resume(thread, delivered);
}

Tracer::Thread &Tracer::addNewborn(pid_t id) {
  const ThreadStatus status(id);
  const auto process = pid_t(status.number("Tgid"));
  const auto origin = threads_.find(process == id ? pid_t(status.number("PPid")) : process);
  const bool mayTraceOthers = origin != threads_.end() && origin->second.mayTraceOthers;
  Thread &thread = add({process, id});
  thread.mayTraceOthers = mayTraceOthers;
  listener_.onBirth(thread);
  return thread;
}

// The thread that called exec has taken the id of its process, whose first thread is gone.
void Tracer::onExecEvent(pid_t process) {
  // The kernel refuses all requests for it until this event has been taken for good.
  siginfo_t event = {};
  ::waitid(P_PID, process, &event, WSTOPPED | WNOHANG | __WALL);
  forget(pid_t(eventMessageOf(process)));
  forget(process);
  Thread &thread = add({process, process});
  thread.isInExec = true;
  thread.mayTraceOthers = mayTraceOthers(process);
  resume(thread, 0);
}

void Tracer::onCallStop(Thread &thread) {
  if (std::exchange(thread.isInExec, false)) {
    thread.isLeaving = execAgainIfPrivileged(thread.id.process);
    if (!thread.isLeaving)
      listener_.onExec(thread);
    return;
  }
  __ptrace_syscall_info info = {};
  ::ptrace(PTRACE_GET_SYSCALL_INFO, thread.id.thread, sizeof info, &info);
  if (info.op == PTRACE_SYSCALL_INFO_EXIT) {
    thread.call.result = info.exit.rval;
    thread.guard.onCallResult(info.exit.rval, mayBeWoken(thread));
  } else {
    const bool isKnown =
        info.op == PTRACE_SYSCALL_INFO_ENTRY && info.arch == Architecture::host().callNumbering;
    thread.call = {isKnown ? long(info.entry.nr) : -1};
    llvm::copy(info.entry.args, thread.call.arguments.begin());
  }
  if (thread.stopsAtCalls)
    listener_.onCall(thread, thread.call);
  if (thread.mayTraceOthers && !thread.call.result)
    makeWayForOtherTracer(thread);
}

int Tracer::onSignal(Thread &thread, int signal) {
  siginfo_t info = {};
  ::ptrace(PTRACE_GETSIGINFO, thread.id.thread, nullptr, &info);
  if (listener_.takesSignal(thread, info)) {
    if (mayBeWoken(thread))
      thread.guard.mendCall();
    return 0;
  }
  if (thread.guard.onSignal(signal))
    lastIgnored_ = {thread.id, Clock::now()};
  return signal;
}

// While a woken thread is stopped for another reason, its signal may go to one of its siblings.
bool Tracer::mayBeWoken(const Thread &thread) const {
  constexpr auto longestStop = 100ms;
  const auto &[taker, time] = lastIgnored_;
  return (taker.process == thread.id.process && taker.thread != thread.id.thread &&
          Clock::now() < time + longestStop) ||
         hasSharedIgnoredSignal(thread.id.thread);
}

void Tracer::makeWayForOtherTracer(Thread &thread) {
  const auto &[number, arguments, result] = thread.call;
  if (number == SYS_ptrace && arguments[0] == PTRACE_TRACEME) {
    thread.isLeaving = true;
  } else if (number == SYS_ptrace &&
             (arguments[0] == PTRACE_ATTACH || arguments[0] == PTRACE_SEIZE)) {
    if (const auto target = pid_t(arguments[1]); target != thread.id.thread)
      letGo(target);
  } else if (number == SYS_clone && arguments[0] & CLONE_UNTRACED) {
    // This is the leak checker's helper, which is about to stop all threads of the process.
    thread.isLeaving = true;
    for (const ThreadId &other : threadsUnder(thread.id.process))
      if (other.process == thread.id.process && other.thread != thread.id.thread)
        letGo(other.thread);
  }
}

void Tracer::letGo(pid_t id) {
  if (!threads_.contains(id) || ThreadStatus(id).state() == 'Z')
    return;
  threads_.at(id).isLeaving = true;
  ::ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr);
  for (siginfo_t event = {};
       threads_.contains(id) && ::waitid(P_PID, id, &event, WSTOPPED | WEXITED | peeking) == 0;)
    handle(event);
}

void Tracer::resume(Thread &thread, int signal) {
  const pid_t id = thread.id.thread;
  if (thread.isLeaving && !thread.mustStay()) {
    forget(id);
    ::ptrace(PTRACE_DETACH, id, nullptr, signal);
    return;
  }
  const bool stopsAtCalls = thread.stopsAtCalls || thread.isInExec || thread.mayTraceOthers ||
                            thread.guard.wantsCallResults();
  // A thread that stops after each call is mended there, whoever takes the signal.
  const auto isGuarded = [&](const auto &entry) {
    return entry.second.id.process != thread.id.process || entry.second.stopsAtCalls;
  };
  if (thread.stopsAtCalls && llvm::all_of(threads_, isGuarded) ? hasSharedIgnoredSignal(id)
                                                               : !leaveIgnoredSignalsToOthers(id))
    lastIgnored_ = {thread.id, Clock::now()};
  ::ptrace(stopsAtCalls ? PTRACE_SYSCALL : PTRACE_CONT, id, nullptr, signal);
}

void Tracer::forget(pid_t id) {
  if (const auto known = threads_.extract(id))
    listener_.onGone(known.mapped());
}

} // namespace heatlens
