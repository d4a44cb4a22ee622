#include "runner/racing/started_server.h"

#include "indexer/support/files.h"
#include "runner/run/interruptions.h"
#include "runner/run/process_tree.h"

#include <llvm/ADT/StringExtras.h>

#include <csignal>
#include <filesystem>
#include <set>

namespace heatlens {
namespace {

using namespace std::chrono_literals;

/// As the links of a process's open files name them.
std::set<std::string> listeningSockets(pid_t process) {
  struct Table {
    const char *name;
    const char *listens;
    size_t inodeColumn;
  };
  // Each has the socket's state, or its flags, in this column. UDP's stands for "not connected".
  constexpr size_t stateColumn = 3;
  constexpr Table tables[] = {{"tcp", "0A", 9},
                              {"tcp6", "0A", 9},
                              {"udp", "07", 9},
                              {"udp6", "07", 9},
                              {"unix", "00010000", 6}};
  std::set<std::string> sockets;
  for (const Table &table : tables) {
    const std::string content = readKernelFile(text("/proc/{0}/net/{1}", process, table.name));
    for (const llvm::StringRef line : llvm::split(content, '\n')) {
      llvm::SmallVector<llvm::StringRef> columns;
      llvm::SplitString(line, columns);
      if (columns.size() > table.inodeColumn && columns[stateColumn] == table.listens)
        sockets.insert(text("socket:[{0}]", columns[table.inodeColumn]));
    }
  }
  return sockets;
}

bool listens(pid_t process) {
  namespace fs = std::filesystem;
  const std::set<std::string> sockets = listeningSockets(process);
  std::error_code error;
  for (fs::directory_iterator file(text("/proc/{0}/fd", process), error), end;
       !error && file != end; file.increment(error))
    if (std::error_code gone; sockets.contains(fs::read_symlink(file->path(), gone)))
      return true;
  return false;
}

} // namespace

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
