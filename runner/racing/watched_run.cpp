#include "runner/racing/watched_run.h"

#include "indexer/support/files.h"
#include "runner/tracing/memory_copy.h"
#include "runner/tracing/tracer.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <filesystem>

namespace heatlens {
namespace {

using Clock = std::chrono::steady_clock;

/// Watching a call takes about 20 µs, so this many take a few seconds.
constexpr uint64_t mostWatchedCalls = 200'000;

// Newer architectures have only the calls that end in "at", and the like.
#ifdef SYS_open
#define OLDER_CALLS(...) __VA_ARGS__
#else
#define OLDER_CALLS(...)
#endif

/// These only read, or only concern the process itself.
constexpr long privateCalls[] = {SYS_read,
                                 SYS_readv,
                                 SYS_pread64,
                                 SYS_preadv,
                                 SYS_preadv2,
                                 SYS_lseek,
                                 SYS_close,
                                 SYS_fstat,
                                 SYS_newfstatat,
                                 SYS_statx,
                                 SYS_statfs,
                                 SYS_fstatfs,
                                 SYS_faccessat,
                                 SYS_faccessat2,
                                 SYS_readlinkat,
                                 SYS_getdents64,
                                 SYS_getcwd,
                                 SYS_chdir,
                                 SYS_fchdir,
                                 SYS_fadvise64,
                                 SYS_readahead,
                                 SYS_getxattr,
                                 SYS_lgetxattr,
                                 SYS_fgetxattr,
                                 SYS_dup,
                                 SYS_dup3,
                                 SYS_pipe2,
                                 SYS_eventfd2,
                                 SYS_close_range,
                                 SYS_brk,
                                 SYS_munmap,
                                 SYS_mremap,
                                 SYS_mprotect,
                                 SYS_madvise,
                                 SYS_mincore,
                                 SYS_mlock,
                                 SYS_munlock,
                                 SYS_membarrier,
                                 SYS_get_mempolicy,
                                 SYS_rt_sigaction,
                                 SYS_rt_sigprocmask,
                                 SYS_rt_sigreturn,
                                 SYS_sigaltstack,
                                 SYS_set_tid_address,
                                 SYS_set_robust_list,
                                 SYS_rseq,
                                 SYS_prctl,
                                 SYS_prlimit64,
                                 SYS_getrlimit,
                                 SYS_setrlimit,
                                 SYS_getrusage,
                                 SYS_times,
                                 SYS_sysinfo,
                                 SYS_uname,
                                 SYS_umask,
                                 SYS_getrandom,
                                 SYS_getpid,
                                 SYS_getppid,
                                 SYS_gettid,
                                 SYS_getpgid,
                                 SYS_getuid,
                                 SYS_geteuid,
                                 SYS_getgid,
                                 SYS_getegid,
                                 SYS_getgroups,
                                 SYS_getpriority,
                                 SYS_getcpu,
                                 SYS_sched_getaffinity,
                                 SYS_sched_yield,
                                 SYS_clock_gettime,
                                 SYS_clock_getres,
                                 SYS_gettimeofday,
                                 SYS_execve,
                                 SYS_exit,
                                 SYS_exit_group,
                                 OLDER_CALLS(SYS_stat, SYS_lstat, SYS_access, SYS_readlink,
                                             SYS_getdents, SYS_dup2, SYS_pipe, SYS_arch_prctl,
                                             SYS_getpgrp, SYS_time)};

/// These are private too, but CPU time would not show that one build waits longer.
constexpr long waitingCalls[] = {
    SYS_nanosleep,       SYS_clock_nanosleep, SYS_futex,
    SYS_ppoll,           SYS_pselect6,        SYS_rt_sigsuspend,
    SYS_rt_sigtimedwait, SYS_restart_syscall, OLDER_CALLS(SYS_poll, SYS_select, SYS_pause)};

/// These return a file.
constexpr long openingCalls[] = {SYS_openat, SYS_openat2, OLDER_CALLS(SYS_open, SYS_creat)};
/// These write to the file that is their first argument.
constexpr long writingCalls[] = {SYS_write,    SYS_writev,   SYS_pwrite64, SYS_pwritev,
                                 SYS_pwritev2, SYS_sendfile, SYS_ftruncate};
constexpr long startingCalls[] = {SYS_clone, SYS_clone3, OLDER_CALLS(SYS_fork, SYS_vfork)};
constexpr long socketCalls[] = {SYS_socket, SYS_socketpair, SYS_sendto, SYS_sendmsg};
constexpr long removingCalls[] = {SYS_unlinkat, SYS_mkdirat,
                                  OLDER_CALLS(SYS_unlink, SYS_rmdir, SYS_mkdir)};

/// A call that gives a file a new name, and the arguments that say which.
struct NamingCall {
  long number;
  /// -1 for the current folder.
  int folder;
  int path;
};
constexpr NamingCall namingCalls[] = {{SYS_renameat, 2, 3},
                                      {SYS_renameat2, 2, 3},
                                      {SYS_linkat, 2, 3},
                                      {SYS_truncate, -1, 0},
                                      OLDER_CALLS({SYS_rename, -1, 1}, {SYS_link, -1, 1})};

std::string targetOf(const std::string &link) {
  std::error_code gone;
  return std::filesystem::read_symlink(link, gone);
}

class Watcher : public TraceListener {
public:
  void onBirth(Tracee &tracee) override {
    tracee.stopsAtCalls = true;
    share(tracee.id.thread == tracee.id.process ? "starts other processes" : "has several threads");
  }
  void onExec(Tracee &tracee) override { tracee.stopsAtCalls = true; }
  bool isDone() const override { return calls_ > mostWatchedCalls; }

  void onCall(Tracee &tracee, const SystemCall &call) override {
    calls_ += !call.result;
    if (llvm::is_contained(waitingCalls, call.number))
      timeWait(call);
    else if (!call.result && llvm::is_contained(startingCalls, call.number))
      hasStartedOthers_ = true;
    else if (call.result && !llvm::is_contained(privateCalls, call.number) &&
             !llvm::is_contained(startingCalls, call.number))
      judge(tracee.id.thread, call);
  }

  Habits habits(const Ending &ending) {
    // A short wait is the scheduler's doing.
    constexpr double shortestWait = 0.003;
    if (hasStartedOthers_)
      share("starts other processes");
    if (waited_.count() > std::max(shortestWait, ending.wallSeconds / 20))
      share("spends time waiting");
    if (isDone())
      share("makes too many system calls to watch them all");
    habits_.isComplete &= !isDone();
    return habits_;
  }

private:
  void share(const std::string &how) {
    if (habits_.obstacle.empty())
      habits_.obstacle = "it " + how;
  }

  void timeWait(const SystemCall &call) {
    if (call.result)
      waited_ += Clock::now() - waitStart_;
    else
      waitStart_ = Clock::now();
  }

  void judge(pid_t thread, const SystemCall &call) {
    const auto &[number, arguments, result] = call;
    const auto *naming = std::ranges::find(namingCalls, number, &NamingCall::number);
    if (llvm::is_contained(openingCalls, number)) {
      noteIfWritable(thread, *result);
    } else if (llvm::is_contained(writingCalls, number)) {
      noteIfWritable(thread, int(arguments[0]));
    } else if (number == SYS_mmap) {
      if (arguments[3] & MAP_SHARED && !(arguments[3] & MAP_ANONYMOUS))
        noteIfWritable(thread, int(arguments[4]));
    } else if (naming != std::end(namingCalls)) {
      noteNamed(thread, naming->folder < 0 ? AT_FDCWD : int(arguments[naming->folder]),
                arguments[naming->path]);
    } else if (llvm::is_contained(removingCalls, number)) {
      share("writes files");
    } else if (llvm::is_contained(socketCalls, number)) {
      share("uses a socket");
    } else if (!isPrivateControl(call)) {
      share(text("makes a system call that may share something (number {0})", number));
      // Such a ring writes files with no call that shows it.
      habits_.isComplete &= number != SYS_io_uring_setup && number >= 0;
    }
  }

  static bool isPrivateControl(const SystemCall &call) {
    const auto request = long(uint32_t(call.arguments[1]));
    if (call.number == SYS_fcntl)
      return llvm::is_contained({F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD, F_DUPFD_CLOEXEC},
                                request);
    return call.number == SYS_ioctl &&
           (*call.result == -ENOTTY || llvm::is_contained({TCGETS, TIOCGWINSZ, FIONREAD}, request));
  }

  void noteIfWritable(pid_t thread, int64_t file) {
    const std::string link = text("/proc/{0}/fd/{1}", thread, file);
    struct stat mode = {};
    if (file < 0 || ::lstat(link.c_str(), &mode) != 0 || !(mode.st_mode & S_IWUSR))
      return;
    const std::string target = targetOf(link);
    // A run's own pipes are not shared, but one that heatlens passes on would be.
    const bool isOwnPipe =
        target.starts_with("pipe:") &&
        (file <= STDERR_FILENO || target != targetOf(text("/proc/self/fd/{0}", file)));
    if (isOwnPipe || target == "/dev/null")
      return;
    share(target.starts_with("socket:") ? "uses a socket" : "writes files");
    if (target.starts_with('/') && !isInside(target, "/proc") && !isInside(target, "/sys"))
      habits_.writtenFiles.insert(target);
  }

  void noteNamed(pid_t thread, int folder, uint64_t path) {
    share("writes files");
    MemoryCopy memory;
    memory.startOver(thread);
    const std::string bytes = memory.bytesAt(path, PATH_MAX);
    const std::string base = folder == AT_FDCWD ? text("/proc/{0}/cwd", thread)
                                                : text("/proc/{0}/fd/{1}", thread, folder);
    habits_.writtenFiles.insert(canonicalPath(llvm::StringRef(bytes).split('\0').first, base));
  }

  Habits habits_;
  uint64_t calls_ = 0;
  bool hasStartedOthers_ = false;
  Clock::time_point waitStart_;
  std::chrono::duration<double> waited_{};
};

} // namespace

WatchedRun runWatched(const std::string &program, std::vector<std::string> words,
                      Run::Setup setup) {
  Watcher watcher;
  std::optional<Tracer> tracer;
  setup.beforeStart = [&](pid_t process) {
    try {
      tracer.emplace(process, /*isAttached=*/false, watcher);
    } catch (const Error &) { // NOLINT(bugprone-empty-catch): it then runs unwatched.
    }
  };
  Run run(program, std::move(words), setup);
  const Ending ending = run.wait();
  if (!tracer)
    return {
        ending, run.captured(), {"ptrace is not allowed here, to watch what it shares", {}, false}};
  tracer->finish();
  return {ending, run.captured(), watcher.habits(ending)};
}

} // namespace heatlens
