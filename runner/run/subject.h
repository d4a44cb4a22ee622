#pragma once

#include "runner/run/run.h"

namespace heatlens {

/// What to observe: runs of a command, or a process that is running already.
struct Subject {
  /// Empty to attach.
  std::vector<std::string> command;
  unsigned repeat = 1;
  pid_t process = 0;
  /// For attaching. 0 is until Ctrl+C, or until the process ends.
  double seconds = 0;
  /// For attaching: a shell command. One run of it is the unit of work.
  std::string load;

  bool isAttached() const { return process != 0; }
  /// Throws unless the program or the process exists.
  void check() const;
};

/// Follows a process and all that it starts, from a thread of its own.
class Observer {
public:
  virtual ~Observer() = default;
  /// Unless it is attached, the process has not become the program yet. Throws if it is refused.
  virtual void begin(pid_t process) = 0;
  /// What still runs goes on unobserved.
  virtual void end() = 0;
};

struct Observed {
  struct Span {
    Run::Clock::time_point start;
    Run::Clock::time_point end;
  };

  /// Of the last run. An attached process counts as having ended well.
  Ending ending;
  std::vector<Span> runs;
  /// Of all runs.
  double cpuSeconds = 0;
  /// Why there were fewer runs than were asked for. Empty if there were not.
  std::string obstacle;
  std::vector<pid_t> leftRunning;
};

struct Circumstances {
  Input *input = nullptr;
  Run::Output output = Run::Output::Shared;
  /// As in Run::Setup.
  std::vector<std::string> variables;
  /// For what a program leaves in the background.
  Run::Patience patience = Run::Patience::WhileBusy;
  std::function<void(llvm::ArrayRef<pid_t>)> announceBackground = [](llvm::ArrayRef<pid_t>) {};
};

/// The runs end early after a signal, and when one ends differently from the first. The caller
/// holds Interruptions.
Observed observe(const Subject &subject, const Circumstances &circumstances, Observer &observer);

} // namespace heatlens
