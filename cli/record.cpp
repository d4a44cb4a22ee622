#include "cli/record.h"

#include "indexer/jobs/store.h"
#include "indexer/measurements/clock_rate.h"
#include "providers/hotness/hottest.h"
#include "providers/ports/hot_loops.h"
#include "providers/present/json.h"
#include "providers/present/loop_verdicts.h"
#include "providers/project/recording_notes.h"
#include "runner/run/interruptions.h"
#include "runner/run/shell.h"
#include "runner/sampling/recorder.h"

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
    Json json = {{"output", session.profile().path},
                 {"previous", previous.empty() ? Json() : Json(previous)},
                 {"samples", info.recordedSamples},
                 {"sampler", samplerJson(session.index().recording().sampler)},
                 {"profile", summaryJson(session.index())},
                 {"problems", problems}};
    json.update(endingJson(ending));
    session.out.json(json);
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
      session.out.line(
          text("To see what changed: heatlens diff --profile {0}", forShell(options.output)));
  }
  // A crash has been told already.
  for (const Problem &problem : problems)
    if (!llvm::StringRef(problem.message).contains(ending.description()))
      session.out.warn(problem);
}

void claimBuilds(const RecordingFile &file, const MappedFiles::Kept &kept) {
  store::claimBuilds({fingerprintOf(InputFile(file.file().path())), file.path()}, kept.builds);
}

/// What did fit is kept, unless it would push a whole recording out.
[[noreturn]] void failAfterFullDisk(const std::string &name, RecordingFile &file,
                                    const Recorder::Result &result) {
  const bool isKept =
      FileStamp::of(file.file().path()).size > 0 && !llvm::sys::fs::exists(file.path() + ".old");
  if (isKept) {
    file.putInPlace();
    claimBuilds(file, result.kept);
  }
  fail("{0}: cannot write: {1}. The program ran to its end, and {2}", name, result.writeFailure,
       isKept ? "the file has the samples up to there" : "the earlier recordings stay");
}

void recordSamples(Session &session, const RecordOptions &options, RecordedRuns &runs) {
  RecordingFile file(options.output);
  MappedFiles files;
  Recorder recorder(options.subject, options.sampling, files, session.progress);
  explainSampler(session, recorder.sampler());
  runs.announce();

  std::optional<Interruptions> interruptions(std::in_place);
  const size_t bursts = options.counts ? 150 : 0;
  std::vector<double> clockRates = sampleClockRate(bursts);
  const Recorder::Result result = recorder.record(file.file().get(), runs.circumstances());
  llvm::append_range(clockRates, sampleClockRate(bursts));
  runs.conclude(result.observed);
  const Ending &ending = result.observed.ending;
  if (!result.writeFailure.empty())
    failAfterFullDisk(options.output, file, result);
  if (result.samples == 0)
    fail("{0}: not written: the recording has no samples{1}", options.output,
         ending.status == 0 ? "; let the program run for longer"
                            : ", and the program " + ending.description());
  const std::string previous = file.putInPlace();
  claimBuilds(file, result.kept);
  store::dropUnneeded(store::Dropping::AfterAMonth);
  interruptions.reset();
  if (Interruptions::askToEnd())
    session.out.note("", text("interrupted; what was recorded is in {0}", options.output));
  Interruptions::endIfAsked();

  try {
    session.project().useProfile(file.path());
    if (ending.isCrash())
      noteCrash(session.index(), ending.description());
    keepSources(session);
  } catch (const Error &error) {
    fail("{0} is recorded, and cannot be read now: {1}", options.output, error.what());
  }
  if (options.counts) {
    addCounts(session, options, file, runs.input(), ending, std::move(clockRates));
    claimBuilds(file, result.kept);
    keepSources(session);
  }
  summarize(session, options, previous, ending);
}

} // namespace

void explainSampler(Session &session, Sampler sampler) {
  if (sampler == Sampler::Timer)
    session.out.note(
        "", text("sampling with timers on the threads' CPU clocks, {0} times a second. "
                 "perf_event would sample more often. {1}",
                 std::chrono::seconds(1) / resolutionOf(StopClock::Timer), refusalOfEvents()));
  else if (sampler == Sampler::Interrupt)
    session.out.note("warning", "sampling by interrupting threads, which may cut a write short. " +
                                    refusalOfEvents());
}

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
    options.output = options.sampling.takesBranches ? "profile.afdo" : "perf.data";
  checkFlags(session);
  // A setting filters what is shown. The new recording has one event, so it needs no filter.
  options.sampling.event = session.given().event;
  session.inputs().useEvent("");
  if (options.counts && !options.sampling.isOfCpuTime())
    throw Error("counts go with samples of time; leave out --event");
  RecordedRuns runs(session, options.subject, options.counts, options.endingFile);
  if (options.sampling.takesBranches)
    recordBranches(session, options, runs);
  else
    recordSamples(session, options, runs);
}

} // namespace heatlens
