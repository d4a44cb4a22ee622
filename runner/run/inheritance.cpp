#include "runner/run/inheritance.h"

#include <sys/resource.h>

#include <csignal>

namespace heatlens::inheritance {
namespace {

struct State {
  State() {
    ::sigprocmask(SIG_SETMASK, nullptr, &blocked);
    ::sigemptyset(&ignored);
    for (int signal = 1; signal < NSIG; ++signal)
      if (struct sigaction action = {};
          ::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
        ::sigaddset(&ignored, signal);
    ::getrlimit(RLIMIT_NOFILE, &openFiles);
  }

  sigset_t blocked = {};
  sigset_t ignored = {};
  rlimit openFiles = {};
};

/// It is read before main() runs.
const State atStart;

} // namespace

bool ignores(int signal) { return ::sigismember(&atStart.ignored, signal) == 1; }

void restore() {
  for (int signal = 1; signal < NSIG; ++signal)
    std::signal(signal, ignores(signal) ? SIG_IGN : SIG_DFL);
  ::setrlimit(RLIMIT_NOFILE, &atStart.openFiles);
  ::sigprocmask(SIG_SETMASK, &atStart.blocked, nullptr);
}

void allowManyOpenFiles() {
  const rlimit most = {atStart.openFiles.rlim_max, atStart.openFiles.rlim_max};
  ::setrlimit(RLIMIT_NOFILE, &most);
}

} // namespace heatlens::inheritance
