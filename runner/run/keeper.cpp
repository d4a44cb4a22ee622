#include "runner/run/keeper.h"

#include "runner/run/interruptions.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

namespace heatlens {
namespace {

using Report = Keeper::Report;
using Kind = Report::Kind;

/// Linux hands out a real-time signal only after all ordinary ones.
int catchUpSignal() { return SIGRTMIN; }

// All in this namespace runs after a fork of a process with threads, so it must not allocate.

void report(int pipe, Kind kind, int value) {
  rusage usage = {};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  const auto seconds = [](timeval time) {
    return double(time.tv_sec) + double(time.tv_usec) / 1e6;
  };
  const Report message = {kind, value, std::chrono::steady_clock::now(),
                          seconds(usage.ru_utime) + seconds(usage.ru_stime)};
  std::ignore = ::write(pipe, &message, sizeof message);
}

/// The keeper's only open files, by their numbers.
enum File { Reports, Lifeline, Output, Errors, FileCount };

/// A copy of any other would keep a pipe from ending, or a lock from being released.
void closeAllBut(std::array<int, FileCount> files) {
  for (int &file : files)
    file = ::fcntl(file, F_DUPFD, int(FileCount));
  for (int number = 0; number < FileCount; ++number)
    if (::dup2(files[number], number) < 0)
      ::close(number);
  ::closefrom(FileCount);
}

class Keeping {
public:
  Keeping(pid_t program, bool hasOutputs) : program_(program), hasOutputs_(hasOutputs) {}

  void run() {
    while (reap()) {
      ::poll(watched_.data(), watched_.size(), -1);
      if (watched_[0].revents)
        takeSignal();
      if (watched_[1].revents)
        goOnAlone();
      if (watched_[1].fd < 0 && !hasOutputs_)
        return;
      dropOutput();
    }
    report(Reports, Kind::AllEnded, 0);
  }

private:
  static int openSignals() {
    sigset_t signals;
    ::sigemptyset(&signals);
    ::sigaddset(&signals, SIGCHLD);
    ::sigaddset(&signals, catchUpSignal());
    for (const int signal : Interruptions::signals)
      ::sigaddset(&signals, signal);
    return ::fcntl(::signalfd(-1, &signals, 0), F_DUPFD, int(FileCount));
  }

  /// Returns whether a descendant is left.
  bool reap() {
    int status = 0;
    pid_t ended = 0;
    while ((ended = ::waitpid(-1, &status, WNOHANG | __WALL)) > 0)
      if (ended == program_) {
        program_ = 0;
        report(Reports, Kind::Ended, status);
      }
    return ended == 0;
  }

  void takeSignal() {
    signalfd_siginfo signal = {};
    if (::read(watched_[0].fd, &signal, sizeof signal) <= 0 || signal.ssi_signo == SIGCHLD)
      return;
    const auto number = int(signal.ssi_signo);
    report(Reports, number == catchUpSignal() ? Kind::CaughtUp : Kind::Signalled, number);
  }

  void goOnAlone() {
    if (program_ != 0)
      for (const int signal : {SIGTERM, SIGCONT})
        ::kill(program_, signal);
    watched_[1].fd = -1;
    watched_[2].fd = Output;
    watched_[3].fd = Errors;
  }

  void dropOutput() {
    static std::array<char, 64 << 10> dropped;
    for (pollfd *output : {&watched_[2], &watched_[3]})
      if (output->revents && ::read(output->fd, dropped.data(), dropped.size()) <= 0)
        output->fd = -1;
  }

  pid_t program_;
  const bool hasOutputs_;
  std::array<pollfd, 4> watched_ = {
      {{openSignals(), POLLIN}, {Lifeline, POLLIN}, {-1, POLLIN}, {-1, POLLIN}}};
};

[[noreturn]] void keep(llvm::function_ref<void()> becomeProgram,
                       const std::array<int, FileCount> &files) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t program = ::fork();
  if (program == 0) {
    becomeProgram();
    report(files[Reports], Kind::CannotRun, errno);
    constexpr int cannotExecute = 126;
    ::_exit(cannotExecute);
  }
  report(files[Reports], program < 0 ? Kind::CannotRun : Kind::Started,
         program < 0 ? errno : program);
  // Under heatlens's name, `pkill heatlens` would pass for a signal to the whole group.
  ::prctl(PR_SET_NAME, "keeper");
  closeAllBut(files);
  Keeping(program, files[Output] >= 0).run();
  ::_exit(0);
}

} // namespace

Keeper::Keeper(llvm::function_ref<void()> becomeProgram, std::array<int, 2> outputs)
    : mayLinger_(outputs[0] >= 0) {
  Pipe reports = Pipe::open();
  Pipe lifeline = Pipe::open();
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  id_ = ::fork();
  if (id_ == 0)
    keep(becomeProgram, {reports.writing.get(), lifeline.reading.get(), outputs[0], outputs[1]});
  const int error = errno;
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (id_ < 0)
    fail("cannot start a process: {0}", llvm::sys::StrError(error));
  reports_ = std::move(reports.reading);
  lifeline_ = std::move(lifeline.writing);
}

Keeper::~Keeper() {
  lifeline_.close();
  llvm::sys::RetryAfterSignal(-1, ::waitpid, id_, nullptr, mayLinger_ ? WNOHANG : 0);
}

void Keeper::askToCatchUp() const { ::kill(id_, catchUpSignal()); }

std::optional<Report> Keeper::nextReport() {
  Report next;
  if (llvm::sys::RetryAfterSignal(-1, ::read, reports_.get(), &next, sizeof next) == sizeof next)
    return next;
  mayLinger_ = false;
  return std::nullopt;
}

} // namespace heatlens
