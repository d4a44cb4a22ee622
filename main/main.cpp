#include "cli/arguments/arguments.h"
#include "indexer/jobs/store.h"
#include "indexer/jobs/worker.h"
#include "indexer/worker_jobs.h"
#include "lsp/serve.h"
#include "mcp/call_process.h"
#include "mcp/serve.h"
#include "preload/compiler_hook.h"
#include "runner/building/stand_in.h"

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

int runCommand(const Arguments &arguments, Console &console) {
  const auto attempt = [&] {
    Session session(arguments.common, console, arguments.file);
    return arguments.command(session) ? session.exitStatus : badInput;
  };
  try {
    return attempt();
  } catch (const DamagedCacheEntry &) {
    console.note("", "the cached index was damaged, and is being rebuilt");
    return attempt();
  }
}

int runServer(const Arguments &arguments, std::vector<std::string> words) {
  const ServerOptions &server = arguments.server;
  const Settings flags = arguments.common.settings.resolved(canonicalPath("."));
  if (!server.isForAgents)
    return serve({server.pipe, server.port, server.clientProcess}, flags);
  if (server.answersOneCall)
    return answerToolCall(flags);
  words.emplace_back(ServerOptions::toolCallFlag);
  serveModelContext(std::move(words));
  return 0;
}

int run(int count, char **words) {
  if (count > 1 && words[1] == workerFlag)
    runWorker();
  if (count > 3 && llvm::StringRef(words[1]) == compiler_hook::flag)
    return standInFor(words[2], std::vector<std::string>(words + 3, words + count));
  const std::variant<Arguments, int> parsed = parseArguments(count, words);
  if (const int *status = std::get_if<int>(&parsed))
    return *status;
  const auto &arguments = std::get<Arguments>(parsed);

  setLogLevel(arguments.common.logLevel);
  OutputFile::prepareProcess();
  std::signal(SIGBUS, reportLostMapping);
  Console console(arguments.common.colour);
  try {
    if (!arguments.command)
      return runServer(arguments, {words, words + count});
    const int status = runCommand(arguments, console);
    if (const std::optional<Problem> failure = store::failure())
      console.tell(*failure);
    console.finish();
    return status;
  } catch (const std::bad_alloc &) {
    console.note("error", "out of memory");
  } catch (const std::exception &error) {
    console.note("error", messageOf(error));
  }
  return badInput;
}

} // namespace
} // namespace heatlens

// NOLINTNEXTLINE(bugprone-exception-escape): what run() does not catch is a bug.
int main(int count, char **words) { return heatlens::run(count, words); }
