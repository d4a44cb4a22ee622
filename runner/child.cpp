#include "runner/child.h"

#include "indexer/support/error.h"
#include "runner/process_tree.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/Program.h>

#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>

namespace heatlens {
namespace {

using namespace std::chrono_literals;

std::atomic<int> requested = 0;
std::atomic<bool> sawCtrlC = false;

void noteSignal(int signal, siginfo_t *info, void *) {
  const bool isFromTerminal = signal == SIGINT && info->si_code == SI_KERNEL;
  if (!isFromTerminal || sawCtrlC.exchange(true))
    requested = signal;
}

/// With the process itself.
std::set<pid_t> familyOf(pid_t process) {
  std::set<pid_t> family;
  for (const ThreadId &id : threadsUnder(process))
    family.insert(id.process);
  return family;
}

/// All that heatlens started, apart from `spared`. As a subreaper, it also finds the orphans.
void signalDescendants(int signal, pid_t spared) {
  for (const pid_t process : familyOf(::getpid()))
    if (process != spared && process != ::getpid())
      ::kill(process, signal);
}

} // namespace

Ending Ending::of(int waitStatus, const rusage &usage) {
  const auto seconds = [](timeval time) {
    return double(time.tv_sec) + double(time.tv_usec) / 1e6;
  };
  const int signal = WIFSIGNALED(waitStatus) ? WTERMSIG(waitStatus) : 0;
  return {signal ? 128 + signal : WEXITSTATUS(waitStatus), signal,
          seconds(usage.ru_utime) + seconds(usage.ru_stime)};
}

bool Ending::isCrash() const {
  return llvm::is_contained({SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}, signal);
}

std::string Ending::description() const {
  if (signal == 0)
    return text("ended with status {0}", status);
  const char *name = ::sigabbrev_np(signal);
  return text("{0} SIG{1} ({2})", isCrash() ? "crashed with" : "was stopped by",
              name ? name : std::to_string(signal), ::strsignal(signal));
}

std::string findProgram(const std::string &name) {
  const auto found = llvm::sys::findProgramByName(name);
  if (!found || !llvm::sys::fs::can_execute(*found))
    fail("{0}: there is no such program{1}", name,
         llvm::sys::fs::can_execute(name) ? text("; write ./{0}", name) : "");
  return *found;
}

Interruptions::Interruptions() {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  struct sigaction noting = {};
  noting.sa_sigaction = noteSignal;
  noting.sa_flags = SA_SIGINFO;
  for (auto [signal, previous] : llvm::zip(signals, previous_)) {
    ::sigaction(signal, nullptr, &previous);
    // As under nohup.
    if (previous.sa_handler != SIG_IGN)
      ::sigaction(signal, &noting, nullptr);
  }
}

Interruptions::~Interruptions() {
  for (const auto &[signal, previous] : llvm::zip(signals, previous_))
    ::sigaction(signal, &previous, nullptr);
}

int Interruptions::request() { return requested; }

bool Interruptions::hasCtrlC() { return sawCtrlC; }

Child::Child(const std::string &program, std::vector<std::string> words, const Setup &setup) {
  std::vector<char *> arguments;
  for (std::string &word : words)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::vector<std::string> variables = setup.variables;
  std::vector<char *> environment;
  for (std::string &variable : variables)
    environment.push_back(variable.data());
  for (char **own = environ; *own; ++own)
    if (llvm::none_of(variables, [&](llvm::StringRef variable) {
          return variable.split('=').first == llvm::StringRef(*own).split('=').first;
        }))
      environment.push_back(*own);
  environment.push_back(nullptr);
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(setup.core.value_or(0), &cores);

  // It closes once the child is the program, and no longer a copy of heatlens.
  std::array<int, 2> started = {-1, -1};
  std::ignore = ::pipe2(started.data(), O_CLOEXEC);
  id_ = ::fork();
  if (char none = 0; id_ != 0) {
    ::close(started[1]);
    llvm::sys::RetryAfterSignal(-1, ::read, started[0], &none, 1);
    ::close(started[0]);
  }
  if (id_ < 0)
    fail("cannot run {0}: {1}", program, llvm::sys::StrError());
  if (id_ > 0) {
    handle_ = int(::syscall(SYS_pidfd_open, id_, 0));
    return;
  }
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  std::signal(SIGXFSZ, SIG_DFL);
  if (setup.core)
    ::sched_setaffinity(0, sizeof cores, &cores);
  for (const auto [standard, file] : llvm::enumerate(setup.files))
    if (file >= 0)
      ::dup2(file, int(standard));
  ::execve(program.c_str(), arguments.data(), environment.data());
  constexpr int cannotExecute = 126;
  ::_exit(cannotExecute);
}

Child::~Child() {
  ::close(handle_);
  if (ending())
    return;
  for (const pid_t process : familyOf(id_))
    ::kill(process, SIGKILL);
  llvm::sys::RetryAfterSignal(-1, ::waitpid, id_, nullptr, 0);
}

const std::optional<Ending> &Child::ending() {
  rusage usage = {};
  if (int status = 0; !ending_ && ::wait4(id_, &status, WNOHANG, &usage) == id_)
    ending_ = Ending::of(status, usage);
  return ending_;
}

bool Child::endsWithin(std::chrono::milliseconds patience) const {
  pollfd ended = {handle_, POLLIN};
  ::poll(&ended, 1, int(patience.count()));
  siginfo_t state = {};
  return ending_ || ::waitid(P_PID, id_, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid;
}

Ending Child::wait() {
  constexpr std::chrono::milliseconds step = 5ms;
  while (!ending() && !requested)
    std::this_thread::sleep_for(step);
  if (!requested)
    return *ending_;

  // The child may be a recorder, which needs time to finish its file once the program is gone.
  signalDescendants(requested == SIGINT ? SIGINT : SIGTERM, 0);
  for (auto waited = 0ms; !ending(); waited += step) {
    if (waited >= 2s)
      signalDescendants(SIGKILL, waited < 30s ? id_ : 0);
    std::this_thread::sleep_for(step);
  }
  signalDescendants(SIGKILL, 0);
  return *ending_;
}

} // namespace heatlens
