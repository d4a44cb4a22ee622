#include "runner/tracing/ignored_signals.h"

#include "runner/run/process_tree.h"
#include "runner/tracing/machine.h"

#include <sys/socket.h>
#include <sys/syscall.h>

#include <csignal>

namespace heatlens {
namespace {

using namespace std::chrono_literals;

/// `call` is as /proc has it: the number, and then the arguments in hexadecimal.
bool isTransfer(llvm::StringRef call) {
  llvm::SmallVector<llvm::StringRef> words;
  call.split(words, ' ');
  const auto numberAt = [&](size_t index) {
    long value = -1;
    return index < words.size() && !words[index].getAsInteger(0, value) ? value : -1;
  };
  const long number = numberAt(0);
  if (number == SYS_recvfrom || number == SYS_recvmsg)
    return numberAt(number == SYS_recvfrom ? 4 : 3) & MSG_WAITALL;
  return llvm::is_contained({SYS_write, SYS_writev, SYS_pwritev2, SYS_sendto, SYS_sendmsg,
                             SYS_sendmmsg, SYS_recvmmsg, SYS_sendfile, SYS_splice, SYS_vmsplice},
                            number);
}

} // namespace

void restartCallIfIgnored(pid_t thread, int signal) {
  std::optional<ThreadRegisters> registers = ThreadRegisters::of(thread);
  if (!registers || !registers->isInCall() || registers->callResult() != -EINTR)
    return;
  const ThreadStatus status(thread);
  // Not SIGCONT: a call fails after a stop whether it is traced or not.
  const bool isIgnoredByDefault = llvm::is_contained({SIGCHLD, SIGWINCH, SIGURG}, signal);
  if (status.ignores(signal) || (isIgnoredByDefault && !status.catches(signal))) {
    registers->restartCall();
    registers->giveTo(thread);
  }
}

bool HeldEndings::Held::isDue() {
  // A running parent soon stops for a sample, unless samples are rare.
  constexpr auto longestWhileRunning = 100ms;
  // The transfer might itself depend on another thread that waits for the child.
  constexpr auto longestOfAll = 10s;
  const Clock::time_point now = Clock::now();
  const std::string call = threadFile(parent, "syscall");
  if (call.starts_with("running"))
    return now > lastTransfer + longestWhileRunning;
  lastTransfer = now;
  return !isTransfer(call) || now > since + longestOfAll;
}

bool HeldEndings::holds(pid_t child) {
  const auto fork = parents_.extract(child);
  if (!fork)
    return false;
  Held held = {fork.mapped(), Clock::now(), Clock::now()};
  if (held.isDue())
    return false;
  // In each of these cases, tracing makes no difference.
  if (const ThreadStatus parent(held.parent);
      parent.catches(SIGCHLD) || parent.blocks(SIGCHLD) || parent.ignores(SIGCHLD))
    return false;
  held_[child] = held;
  return true;
}

std::vector<pid_t> HeldEndings::takeIf(llvm::function_ref<bool(Held &)> isTaken) {
  std::vector<pid_t> taken;
  for (auto &[child, held] : held_)
    if (isTaken(held))
      taken.push_back(child);
  for (const pid_t child : taken)
    held_.erase(child);
  return taken;
}

std::vector<pid_t> HeldEndings::takeDue() { return takeIf(std::mem_fn(&Held::isDue)); }

std::vector<pid_t> HeldEndings::takeChildrenOf(pid_t parentThread) {
  return takeIf([&](const Held &held) { return held.parent == parentThread; });
}

} // namespace heatlens
