#include "runner/waiting/awaited.h"

#include <linux/futex.h>
#include <sys/syscall.h>

namespace heatlens {
namespace {

using enum WaitKind;

Awaited awaitedFutex(const BlockedCall &call, MemoryCopy &memory,
                     llvm::function_ref<bool(pid_t)> isOtherThread) {
  // How far from the futex glibc has the holder's id: in a mutex, and in a read-write lock from
  // its readers' futex and from its writers'.
  constexpr uint64_t mutexOwner = 8;
  constexpr std::array<uint64_t, 3> owners = {mutexOwner, 16, 12};
  constexpr uint32_t contended = 2;
  constexpr int lockWithInheritance2 = 13;

  const uint64_t futex = call.arguments[0];
  const auto operation = int(call.arguments[1]);
  const int command = operation & FUTEX_CMD_MASK;
  const auto expected = uint32_t(call.arguments[2]);
  const auto threadAt = [&](uint64_t offset) {
    uint32_t word = 0;
    memory.read(futex + offset, &word, sizeof word);
    const auto id = pid_t(offset == 0 ? word & FUTEX_TID_MASK : word);
    return isOtherThread(id) ? id : 0;
  };

  if (command == FUTEX_LOCK_PI || command == lockWithInheritance2)
    return {Lock, futex, threadAt(0)};
  // A robust mutex.
  if (expected & FUTEX_WAITERS && isOtherThread(pid_t(expected & FUTEX_TID_MASK)))
    return {Lock, futex, threadAt(0)};
  // The kernel clears a thread's id when it ends.
  if (!(operation & FUTEX_PRIVATE_FLAG) && expected != contended && isOtherThread(pid_t(expected)))
    return {Join, futex, pid_t(expected)};
  if (expected == contended || expected == contended + 1)
    for (const uint64_t offset : owners)
      if (const pid_t holder = threadAt(offset))
        return {command == FUTEX_WAIT && offset == mutexOwner ? Lock : Other, futex, holder};
  return {Other, futex};
}

WaitKind kindOf(const BlockedCall &call) {
  const auto pollOf = [](uint64_t files) { return files == 0 ? Sleep : Poll; };
  switch (call.number) {
#ifdef __x86_64__
  case SYS_poll:
#endif
  case SYS_ppoll:
    return pollOf(call.arguments[1]);
#ifdef __x86_64__
  case SYS_select:
#endif
  case SYS_pselect6:
    return pollOf(call.arguments[0]);
#ifdef __x86_64__
  case SYS_epoll_wait:
#endif
  case SYS_epoll_pwait:
  case SYS_epoll_pwait2:
  case SYS_accept:
  case SYS_accept4:
    return Listening;
#ifdef __x86_64__
  case SYS_pause:
#endif
  case SYS_rt_sigsuspend:
  case SYS_rt_sigtimedwait:
    return Signal;
  case SYS_nanosleep:
  case SYS_clock_nanosleep:
    return Sleep;
#ifdef __x86_64__
  case SYS_vfork:
#endif
  case SYS_wait4:
  case SYS_waitid:
    return Join;
  case SYS_flock:
    return Lock;
  case SYS_fcntl:
    return call.arguments[1] == F_SETLKW || call.arguments[1] == F_OFD_SETLKW ? Lock : Io;
  case SYS_semop:
  case SYS_semtimedop:
    return Condition;
  case -1:
  case SYS_restart_syscall:
  case SYS_futex_waitv:
  case SYS_clone:
  case SYS_clone3:
  case SYS_execve:
  case SYS_exit:
  case SYS_exit_group:
  case SYS_brk:
  case SYS_mmap:
  case SYS_munmap:
  case SYS_mprotect:
  case SYS_mremap:
  case SYS_madvise:
  case SYS_membarrier:
    return Other;
  default:
    // Nearly all other calls that block are about a file or a socket.
    return Io;
  }
}

} // namespace

Awaited awaitedBy(const BlockedCall &call, MemoryCopy &memory,
                  llvm::function_ref<bool(pid_t)> isOtherThread) {
  return call.number == SYS_futex ? awaitedFutex(call, memory, isOtherThread)
                                  : Awaited{kindOf(call)};
}

} // namespace heatlens
