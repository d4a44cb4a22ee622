#pragma once

#include <array>
#include <csignal>

namespace heatlens {

/// While it exists, a signal that would end heatlens is only counted. Each run passes it on to its
/// program, which decides what it means. heatlens then starts no further run.
class Interruptions {
public:
  static constexpr std::array signals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

  Interruptions();
  Interruptions(const Interruptions &) = delete;
  Interruptions &operator=(const Interruptions &) = delete;
  ~Interruptions();

  static unsigned count(int signal);
  static bool haveCome();
  /// Ctrl+C only ends the program, and heatlens goes on to its answer. The other signals ask
  /// heatlens to end too.
  static bool askToEnd();
  /// Ends heatlens as such a signal would have.
  static void endIfAsked();

private:
  std::array<struct sigaction, signals.size()> previous_ = {};
};

} // namespace heatlens
