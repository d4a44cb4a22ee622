#pragma once

#include "indexer/jobs/scheduler.h"
#include "indexer/support/output_file.h"

#include <sys/types.h>

namespace heatlens {

/// A helper in a child process. It ends with this object, and with heatlens however that ends.
class Process {
public:
  enum class Urgency {
    Usual,
    /// It yields to the user's other programs. Linux lets nobody but root take that back.
    Low
  };

  /// Its standard input is a socket to this object. What it prints goes to `output`, if that is not
  /// negative, and else with its errors.
  Process(const std::string &program, std::vector<std::string> words, int output = -1,
          Urgency urgency = Urgency::Usual);
  Process(const Process &) = delete;
  Process &operator=(const Process &) = delete;
  ~Process();

  /// Sends `request`, and collects what comes back until `isWhole` says so or the process ends with
  /// status 0. Meanwhile it is paused whenever the turn says so. Throws Error with its message if
  /// it fails, crashes or passes the time limit, and Cancelled. Waiting for a core does not count.
  std::string exchange(llvm::StringRef request, llvm::function_ref<bool(llvm::StringRef)> isWhole,
                       Scheduler::Turn &turn, const Progress &progress);

  bool hasEnded();

private:
  void failIfItFailed() const;
  /// For how long it has been ready to run while other programs had the cores.
  std::chrono::nanoseconds timeWithoutCore() const;

  pid_t id_ = 0;
  int socket_ = -1;
  /// In memory, so that a full disk cannot hide why it failed.
  int errors_ = -1;
  std::optional<int> status_;
};

/// Runs another program, which is looked for on the PATH, in its turn.
void runProgram(const std::vector<std::string> &command, OutputFile &out, const Progress &progress);
std::string runProgram(const std::vector<std::string> &command, const Progress &progress);

/// Called in a new child process: it ends when its parent does, and leaves no core dump.
void enterWorker();

} // namespace heatlens
