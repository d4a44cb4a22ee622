#include "queries/race.h"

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
    result = race(request, input, progress);
  } catch (const Error &) {
    Interruptions::endIfAsked();
    throw;
  }
  Interruptions::endIfAsked();
  if (result.status != 0)
    notify(Problem::warning(Problem::Code::RacerFailed, result.status));
  return {result, request.programs};
}

} // namespace heatlens
