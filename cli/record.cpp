#include "cli/commands.h"

#include "indexer/measurements/clock_rate.h"
#include "indexer/recording/perf/perf_data.h"
#include "providers/hotness/hottest.h"
#include "providers/ports/hot_loops.h"
#include "providers/present/json.h"
#include "providers/present/loop_verdicts.h"
#include "providers/project/recording_notes.h"
#include "runner/recording_file.h"
#include <fstream>
#include <llvm/Support/Errno.h>

namespace heatlens {
namespace {

/// Nothing may fail on a flag once the program has run.
void checkFlags(Session &session) {
  const std::string &database = session.inputs().settings().compileCommandsDir;
  if (const llvm::StringRef name = llvm::sys::path::filename(database);
      !name.empty() && llvm::all_of(name, llvm::isDigit) && !llvm::sys::fs::is_directory(database))
    fail("{0}: there is no such folder. -p names the folder of compile_commands.json; to attach to "
         "a "
         "process, write --pid {0}",
         name);
  session.checkGivenInputs();
}

void summarize(Session &session, const RecordOptions &options, const std::string &previous,
               const Ending &ending) {
  const ProfileInfo &info = session.index().info();
  const std::vector<Problem> &problems = session.snapshotWithSources().sources->problems();
  if (session.wantsJson) {
    session.out.json({{"output", session.profile().path},
                      {"previous", previous.empty() ? Json() : Json(previous)},
                      {"status", ending.signal ? -2 : ending.status},
                      {"ending", "the program " + ending.description()},
                      {"crashed", ending.isCrash()},
                      {"samples", info.recordedSamples},
                      {"profile", summaryJson(session.index())},
                      {"problems", problems}});
  } else {
    session.out.line(text("Recorded {0} ({1}) in {2}", plural(info.recordedSamples, "sample"),
                          countLabel(info.totalSamples, info.has(ProfileInfo::Time)),
                          options.output),
                     Style::Bold);
    top(session, {.limit = 5, .warns = false});
    if (llvm::any_of(session.index().recording().modules, std::mem_fn(&RecordedModule::hasLines))) {
      session.out.line();
      top(session, {.limit = 5, .listsLines = true, .warns = false});
    }
    session.out.page(pageOf(hotLoops(session.snapshotWithSources(), 10, session.progress),
                            session.currentFolder()));
    if (!previous.empty())
      session.out.line(text("To see what changed: heatlens diff --profile {0}", options.output));
  }
  // A crash has been told already.
  for (const Problem &problem : problems)
    if (!llvm::StringRef(problem.message).contains(ending.description()))
      session.out.warn(problem);
}

} // namespace

void keepSources(Session &session) {
  constexpr size_t mostFunctions = 500;
  const Snapshot &snapshot = session.snapshotWithSources();
  for (const FunctionCost &cost :
       hottestFunctions(snapshot, &FunctionTotals::inclusive, mostFunctions, session.progress))
    snapshot.sources->locate(cost.function, std::nullopt, session.progress);
}

void record(Session &session, const RecordOptions &given) {
  RecordOptions options = given;
  if (options.output.empty())
    options.output = options.perf.takesBranches ? "profile.afdo" : "perf.data";
  checkFlags(session);
  PerfRequest request = options.perf;
  request.event = session.inputs().settings().event;
  request.reservesOutput = session.wantsJson;
  std::optional<std::ofstream> endingFile;
  if (!options.endingFile.empty() && !endingFile.emplace(options.endingFile))
    fail("{0}: cannot write: {1}", options.endingFile, llvm::sys::StrError());
  const auto noteEnding = [&](const Ending &ending) {
    if (endingFile)
      *endingFile << serialize({{"ending", "the program " + ending.description()},
                                {"crashed", ending.isCrash()}})
                  << std::flush;
  };
  if (request.takesBranches)
    return recordBranches(session, options, request, noteEnding);
  RecordingFile file(options.output);
  const PerfRecorder recorder(request, session.progress);
  if (request.process != 0 && request.seconds == 0)
    session.out.note("",
                     text("recording process {0} until it ends, or until Ctrl+C", request.process));

  std::optional<Interruptions> interruptions(std::in_place);
  const size_t bursts = options.counts ? 150 : 0;
  std::vector<double> clockRates = sampleClockRate(bursts);
  const Ending ending = recorder.record(file.partialPath());
  llvm::append_range(clockRates, sampleClockRate(bursts));
  noteEnding(ending);
  if (FileStamp::of(file.partialPath()).size == 0)
    fail("{0}: perf recorded nothing, and {1}", options.output, ending.description());
  if (perf::isSurelyEmpty(InputFile(file.partialPath())))
    fail("{0}: not written: the recording has no samples{1}", options.output,
         ending.status == 0 ? "" : ", and the program " + ending.description());
  const std::string previous = file.putInPlace();
  interruptions.reset();

  if (const int signal = Interruptions::request(); signal != 0 && signal != SIGINT) {
    session.out.note("", text("interrupted; what was recorded is in {0}", options.output));
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  if (ending.status != 0)
    session.out.note("warning", "the program " + ending.description());
  try {
    session.project().useProfile(file.path());
    if (ending.isCrash())
      noteCrash(session.index(), ending.description());
    keepSources(session);
  } catch (const Error &error) {
    fail("{0} is recorded, and cannot be read now: {1}", options.output, error.what());
  }
  if (options.counts)
    addCounts(session, options, ending, std::move(clockRates));
  summarize(session, options, previous, ending);
}

} // namespace heatlens
