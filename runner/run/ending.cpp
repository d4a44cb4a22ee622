#include "runner/run/ending.h"

#include "indexer/support/error.h"

#include <sys/wait.h>

#include <cstring>

namespace heatlens {

Ending Ending::of(int waitStatus) {
  const int signal = WIFSIGNALED(waitStatus) ? WTERMSIG(waitStatus) : 0;
  return {signal ? 128 + signal : WEXITSTATUS(waitStatus), signal};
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

} // namespace heatlens
