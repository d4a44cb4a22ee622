#include "cli/arguments.h"
#include "indexer/jobs/store.h"
#include "indexer/jobs/worker.h"
#include "indexer/worker_jobs.h"

#include <csignal>
#include <unistd.h>

namespace heatlens {
namespace {

constexpr int badInput = 1;

void reportLostMapping(int) {
  constexpr llvm::StringLiteral message =
      "heatlens: error: an index or a binary was cut short while it was in use; try again\n";
  std::ignore = ::write(STDERR_FILENO, message.data(), message.size());
  ::_exit(badInput);
}

int runCommand(const Arguments &arguments, Terminal &terminal) {
  const auto attempt = [&] {
    Session session(arguments.common, terminal, arguments.file);
    return arguments.command(session) ? session.exitStatus : badInput;
  };
  try {
    return attempt();
  } catch (const DamagedCacheEntry &) {
    terminal.note("", "the cached index was damaged, and is being rebuilt");
    return attempt();
  }
}

int run(int count, char **words) {
  if (count > 1 && words[1] == workerFlag)
    runWorker();
  const std::variant<Arguments, int> parsed = parseArguments(count, words);
  if (const int *status = std::get_if<int>(&parsed))
    return *status;
  const auto &arguments = std::get<Arguments>(parsed);

  setLogLevel(arguments.common.logLevel);
  OutputFile::prepareProcess();
  std::signal(SIGBUS, reportLostMapping);
  Terminal terminal(arguments.common.colour);
  try {
    if (!arguments.command)
      return serve(arguments.endpoint, arguments.common.settings.resolved(canonicalPath(".")));
    const int status = runCommand(arguments, terminal);
    if (const std::optional<Problem> failure = store::failure())
      terminal.warn(*failure);
    terminal.finish();
    return status;
  } catch (const std::bad_alloc &) {
    terminal.note("error", "out of memory");
  } catch (const std::exception &error) {
    terminal.note("error", error.what());
  }
  return badInput;
}

} // namespace
} // namespace heatlens

// NOLINTNEXTLINE(bugprone-exception-escape): what run() does not catch is a bug.
int main(int count, char **words) { return heatlens::run(count, words); }
