#pragma once

#include "runner/run/run.h"

namespace heatlens {

/// A server that heatlens has started for one run of a load. Unlike any other program that it runs,
/// this one has no end of its own, so it is asked to end.
class StartedServer {
public:
  StartedServer(const std::string &program, const std::vector<std::string> &words, Input &input);
  StartedServer(const StartedServer &) = delete;
  StartedServer &operator=(const StartedServer &) = delete;
  ~StartedServer() { stop(); }

  /// It is ready once it listens on a socket and has come to rest. One that never listens must rest
  /// for seconds. Throws if it ends first. Returns early after Ctrl+C.
  void waitUntilReady();
  void requireAlive(const char *when);
  /// By SIGTERM. Returns false if it ignored that, and had to be killed.
  bool stop();

  static constexpr std::chrono::seconds timeToEnd{30};

private:
  const std::string name_;
  Run run_;
};

} // namespace heatlens
