#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <array>
#include <chrono>
#include <csignal>
#include <optional>
#include <string>
#include <vector>

/// The user's program, or a tool around it, as a child process. It runs as it would from a shell:
/// no limits, and the same terminal.
namespace heatlens {

struct Ending {
  /// As a shell has it: 128 and the number, after a signal.
  int status = 0;
  /// The one that ended it, or 0.
  int signal = 0;
  /// With that of the children that it waited for.
  double cpuSeconds = 0;

  static Ending of(int waitStatus, const rusage &usage = {});
  bool isCrash() const;
  /// "crashed with SIGSEGV (Segmentation fault)", "ended with status 3".
  std::string description() const;
};

/// Its path. Throws if it cannot be run.
std::string findProgram(const std::string &name);

/// While it exists, a signal that would end heatlens is only noted, so that children can be ended
/// first. One at a time.
class Interruptions {
public:
  Interruptions();
  Interruptions(const Interruptions &) = delete;
  Interruptions &operator=(const Interruptions &) = delete;
  ~Interruptions();

  /// The signal that asks heatlens to end, or 0. The first Ctrl+C does not: the terminal has sent
  /// it to the program too, which decides what it means.
  static int request();
  static bool hasCtrlC();

private:
  static constexpr std::array signals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
  std::array<struct sigaction, signals.size()> previous_ = {};
};

/// Start it from the main thread: it gets SIGTERM when the thread that started it ends.
class Child {
public:
  struct Setup {
    /// For standard input, output and error. -1 shares heatlens's.
    std::array<int, 3> files = {-1, -1, -1};
    /// The only core that it may use.
    std::optional<unsigned> core;
    /// "NAME=VALUE", in place of what heatlens has.
    std::vector<std::string> variables;
  };

  /// `program` is a path, and `words` start with its name.
  Child(const std::string &program, std::vector<std::string> words, const Setup &setup);
  Child(const Child &) = delete;
  Child &operator=(const Child &) = delete;
  /// Kills it and all that it started, unless it has ended by itself.
  ~Child();

  pid_t id() const { return id_; }
  /// Does not wait.
  const std::optional<Ending> &ending();
  /// Returns whether it has ended meanwhile. /proc has it until ending() is called.
  bool endsWithin(std::chrono::milliseconds patience) const;
  /// After a request from Interruptions, it passes that on, and soon kills what does not end.
  Ending wait();

private:
  pid_t id_;
  int handle_ = -1;
  std::optional<Ending> ending_;
};

} // namespace heatlens
