// The subcommands that run the user's program.
#include "cli/commands.h"

#include "cli/outputs.h"
#include "present/race_page.h"
#include "present/recording_page.h"
#include "present/try_page.h"

namespace heatlens {
namespace {

void showSamples(Session &session, const RecordRequest &request) {
  const RecordAnswer answer = recordSamples(session, request);
  if (session.wantsJson)
    session.out.json(jsonOf(answer));
  else
    session.out.show(pageOf(answer, askHighlights(answer.snapshot, session.progress),
                            request.output, session.currentFolder));
  // A crash has been told already.
  for (const Problem &problem : answer.snapshot.sources->problems())
    if (problem.code != Problem::Code::Crashed)
      session.notify(problem);
}

void showBranches(Session &session, const RecordRequest &request) {
  const BranchesAnswer answer = recordBranches(session, request);
  session.exitStatus = answer.ending.status;
  if (!answer.traced.index)
    return;
  if (session.wantsJson)
    session.out.json(jsonOf(answer));
  else
    session.out.show(pageOf(answer, request.output));
  session.notifyOf(answer.traced.problems);
}

} // namespace

void record(Session &session, const RecordOptions &options) {
  if (!options.endingFile.empty()) {
    checkOutput(session, {options.endingFile, OutputKind::Ending});
    saveFile(options.endingFile, "");
  }
  RecordRequest request = options;
  if (request.output.empty())
    request.output = request.sampling.takesBranches ? "profile.afdo" : "perf.data";
  request.reservesOutput = session.wantsJson;
  request.onEnd = [&](const Ending &ending, bool hasUsedOutput) {
    if (hasUsedOutput)
      session.out.leaveOutputAlone();
    if (!options.endingFile.empty())
      saveFile(options.endingFile, serialize(jsonOf(ending)));
  };
  if (request.sampling.takesBranches)
    showBranches(session, request);
  else
    showSamples(session, request);
}

void showTry(Session &session, const TryOptions &options) {
  TryRequest request = options;
  for (const std::string &file : options.patchFiles)
    request.patches.push_back({file, readFile(file)});
  const TryAnswer answer = askTry(request, session.notify, session.progress);
  if (session.wantsJson)
    session.out.json(jsonOf(answer));
  else
    session.out.show(pageOf(answer));
}

void showRace(Session &session, const RaceRequest &request) {
  const RaceAnswer answer = askRace(request, session.notify, session.progress);
  if (session.wantsJson)
    session.out.json(jsonOf(answer, session.currentFolder));
  else
    session.out.show(pageOf(answer, session.currentFolder));
}

} // namespace heatlens
