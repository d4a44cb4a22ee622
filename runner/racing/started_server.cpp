#include "runner/racing/started_server.h"

#include "runner/run/interruptions.h"
#include "runner/run/process_tree.h"
#include "runner/run/sockets.h"

#include <csignal>

namespace heatlens {

using namespace std::chrono_literals;

StartedServer::StartedServer(const std::string &program, const std::vector<std::string> &words,
                             Input &input)
    : name_(words.front()),
      run_(program, words, {.input = &input, .output = Run::Output::Captured}) {}

void StartedServer::requireAlive(const char *when) {
  if (!run_.allEndWithin(0s) || Interruptions::haveCome())
    return;
  const Ending ending = run_.wait();
  fail("{0}: the server {1} {2}\n{3}", name_, ending.description(), when,
       run_.captured().lastErrors);
}

void StartedServer::waitUntilReady() {
  constexpr auto step = 20ms;
  constexpr double busySeconds = 0.002;
  // A server that polls never rests.
  constexpr auto longestBusyListening = 2s;
  constexpr auto restWithoutListening = 3s;
  constexpr auto longestStart = 120s;
  const Run::Clock::time_point start = Run::Clock::now();
  Run::Clock::time_point lastBusy = start;
  Run::Clock::time_point lastDeaf = start;
  for (double used = 0; !Interruptions::haveCome();) {
    run_.allEndWithin(step);
    requireAlive("before it was ready");
    const Run::Clock::time_point now = Run::Clock::now();
    const double usedBefore = std::exchange(used, run_.cpuSeconds());
    if (used > usedBefore + busySeconds)
      lastBusy = now;
    const auto listens = [](pid_t id) { return socketRoleOf(id) == SocketRole::Server; };
    if (llvm::none_of(run_.processes(), listens))
      lastDeaf = now;
    if (lastDeaf < now ? lastBusy < now || now > lastDeaf + longestBusyListening
                       : now > lastBusy + restWithoutListening)
      return;
    if (now > start + longestStart)
      fail("{0}: after {1} s the server is still busy, and listens on no socket", name_,
           longestStart.count());
  }
}

bool StartedServer::stop() {
  for (const int signal : {SIGTERM, SIGKILL}) {
    for (const pid_t process : run_.processes())
      ::kill(process, signal);
    if (run_.allEndWithin(timeToEnd))
      return signal == SIGTERM;
  }
  return false;
}

} // namespace heatlens
