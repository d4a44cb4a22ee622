#include "queries/race.h"

#include "runner/racing/started_server.h"
#include "runner/run/interruptions.h"

namespace heatlens {

RaceAnswer askRace(RaceRequest request, const Notify &notify, const Progress &progress) {
  // A build is a file here, and not a command.
  for (std::string &program : request.programs)
    if (!llvm::StringRef(program).contains('/') && llvm::sys::fs::can_execute(program))
      program.insert(0, "./");
  llvm::for_each(request.programs, findProgram);
  Input input;
  notify(Problem::note(Problem::Code::RaceRepeats, input.isTerminal()));
  RaceResult result;
  try {
    result = (request.load.empty() ? race : raceServers)(request, input, progress);
  } catch (const Error &) {
    Interruptions::endIfAsked();
    throw;
  }
  Interruptions::endIfAsked();
  if (result.status != 0)
    notify(Problem::warning(Problem::Code::RacerFailed, result.status));
  if (!result.killed.empty())
    notify(Problem::warning(Problem::Code::ServerKilled, result.killed,
                            StartedServer::timeToEnd.count()));
  return {result, request.programs, !request.load.empty()};
}

} // namespace heatlens
