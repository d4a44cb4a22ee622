// One run of the user's program, for every command that makes one.
//
// The program runs as it would from a shell: in the same process group and at the same terminal,
// with no limit. heatlens never kills it. A signal that asks heatlens to end reaches the program
// once, and the program may take its time.
#pragma once

#include "runner/run/ending.h"
#include "runner/run/input.h"
#include "runner/run/keeper.h"

#include <llvm/Support/BLAKE3.h>

#include <condition_variable>
#include <csignal>

namespace heatlens {

/// Its path. Throws if it cannot be run.
std::string findProgram(const std::string &name);

class Run {
public:
  using Clock = std::chrono::steady_clock;

  enum class Output {
    Shared,
    /// Standard output goes to heatlens's standard error.
    ToErrors,
    /// Nothing is shown or stored. See captured().
    Captured
  };
  struct Setup {
    /// Null for a program that runs only once: it gets heatlens's standard input as it is.
    Input *input = nullptr;
    Output output = Output::Shared;
    /// The only core that it may use.
    std::optional<unsigned> core;
    /// "NAME=VALUE", in place of what heatlens has.
    std::vector<std::string> variables;
    /// A Landlock ruleset that it is to obey, or -1.
    int guard = -1;
    /// Where it starts, unless this is empty.
    std::string folder;
    /// Gets the new process before that becomes the program. If it throws, the program never runs.
    std::function<void(pid_t)> beforeStart;
  };

  /// `program` is a path, and `words` start with its name.
  Run(const std::string &program, std::vector<std::string> words, const Setup &setup);
  Run(const Run &) = delete;
  Run &operator=(const Run &) = delete;
  /// Waits for the program. What it left in the background runs on.
  ~Run();

  bool endsWithin(Clock::duration patience);
  /// With all that it has started.
  bool allEndWithin(Clock::duration patience);
  /// Those of them that live now.
  std::vector<pid_t> processes();
  /// Throws if it could not be started.
  Ending wait();

  enum class Patience { Endless, WhileBusy };
  /// After wait(), waits for what the program left in the background, such as a daemon. A signal to
  /// heatlens ends the wait. `announce` gets those processes. Returns the ones that still run.
  std::vector<pid_t> waitForBackground(Patience patience,
                                       llvm::function_ref<void(llvm::ArrayRef<pid_t>)> announce);
  /// Of all its processes so far.
  double cpuSeconds();

  struct Captured {
    llvm::BLAKE3Result<> outputHash = {};
    uint64_t outputBytes = 0;
    /// The end of what it wrote to standard error.
    std::string lastErrors;
    /// A longer end of its standard output.
    std::string lastOutput;
  };
  /// After wait().
  Captured captured();

private:
  /// The thread that takes the keeper's reports and the output, and passes signals on.
  void serve(const std::stop_token &stop);
  void take(const Keeper::Report &report);
  void captureOutput();
  void askAboutSignals();
  void passSignalsOn();

  const std::string program_;
  Input::Feed feed_;
  std::array<Descriptor, 2> outputs_;
  std::optional<Keeper> keeper_;
  pid_t process_ = 0;
  Clock::time_point start_;

  /// For each signal, how many of those that heatlens got have reached the program.
  std::array<unsigned, NSIG> delivered_ = {};
  std::optional<Clock::time_point> askAt_;
  /// While the keeper's answer is awaited: how often each signal had come before the question.
  std::vector<std::pair<int, unsigned>> askedAbout_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Ending> ending_;
  int startError_ = 0;
  bool haveAllEnded_ = false;
  double endedCpuSeconds_ = 0;
  llvm::BLAKE3 outputHash_;
  uint64_t outputBytes_ = 0;
  std::string lastErrors_;
  std::string lastOutput_;

  std::jthread server_;
};

} // namespace heatlens
