// The words for running the user's program, and for making a profile of its branches.
#include "present/problem_data.h"

#include "present/metric_words.h"
#include "runner/run/ending.h"

namespace heatlens {
namespace {

Explanation severalRuns(const std::string &plan, bool isInputTerminal) {
  return {plan + (isInputTerminal ? ". Standard input is a terminal, and what you type cannot be "
                                    "given again: if the program reads it, it runs only once."
                                  : ", each time with the same input.")};
}

/// "process 812 (app)", or "3 processes, such as 812 (app)".
std::string processesOf(const ProblemData &data) {
  const std::string first = text("{0} ({1})", data.count(0), data.name());
  return data.count(1) == 1 ? "process " + first
                            : text("{0} processes, such as {1}", data.count(1), first);
}

} // namespace

std::optional<Explanation> explainRun(const ProblemData &data) {
  switch (data.problem.code) {
    using enum Problem::Code;
  case BinaryGoneBeforeCounting:
    return Explanation{data.name() + " is gone or has been rebuilt, so it has no counts.",
                       "Keep the file for a moment after it is loaded, and record again."};
  case BinaryUncountable:
    return Explanation{data.name() + " has no debug information, so it has no counts.",
                       "Build it with -g -fdebug-info-for-profiling."};
  case BuiltUnlike:
    return Explanation{
        text("{0} has no counts, since it was not built like {1}.", data.name(0), data.name(1)),
        "Build both with one compiler, and both with pseudo-probes or without."};
  case NoDiscriminators:
    return Explanation{text("The profile does not tell the blocks of one line apart, as if {0} was "
                            "built without -fdebug-info-for-profiling.",
                            data.name()),
                       "Build with that flag, and record again."};
  case NothingWritten:
    return Explanation{text("{0}: not written: {1}", data.name(),
                            data.hasCause() ? data.cause().whole()
                                            : "no sample was in a program or library outside the "
                                              "system's folders; let the program run for longer")};
  case TooFewBranchSamples:
    return Explanation{
        text("{0} are too few: the compiler will take code that was missed for cold.",
             plural(data.count(0), "sample")),
        text("Aim for {0:N} or more, with more work, --repeat or more --overhead.", data.count(1))};
  case AllocationsBypassed:
    return Explanation{"The program has a malloc of its own, so only its time is recorded.",
                       "Link it to the allocator's shared library, or to the C library's."};
  case TryPlan:
    return severalRuns(
        text("in a private copy, it will build with '{0}' for each trial, and run {1} "
             "many times for up to about {2}",
             data.name(0), data.name(1), plural(data.count(0), "second")),
        data.flag(1));
  case TrialsPlanned:
    return Explanation{text("as time allows, it will try: {0}. That is up to about {1} runs.",
                            llvm::join(data.problem.names, ", "), data.count())};
  case TrialEnded:
    return Explanation{text(
        "{0}: {1}", data.name(),
        data.flag() ? text("{0:F3} times the time, at a first look", data.figure()) : "no result")};
  case TimerSampler:
    return Explanation{text("sampling with timers on the threads' CPU clocks, {0} times a second. "
                            "perf_event would sample more often.",
                            data.count()),
                       data.name()};
  case InterruptSampler:
    return Explanation{"sampling by interrupting threads, which may cut a write short.",
                       data.name()};
  case RecordingProcess:
    return Explanation{text("recording process {0} until it ends, or until Ctrl+C", data.count())};
  case RecordingRepeats:
    return severalRuns(
        text("the program will run {0}{1}",
             data.count() > 1 ? text("{0} times", data.count()) : "once",
             data.flag(1) ? " for its time and then again for its counts and causes" : ""),
        data.flag(2));
  case RaceRepeats:
    return severalRuns("each program will run many times", data.flag());
  case TuningRepeats:
    return severalRuns("the command of --run will run about a hundred times", data.flag());
  case InBackground:
    return Explanation{
        text("the program goes on in the background, as {0}. Recording until that ends{1}.",
             processesOf(data), data.flag(2) ? ", or until Ctrl+C" : " or is idle")};
  case LeftRunning:
    return Explanation{text("left running in the background: {0}.", processesOf(data)),
                       text("To record more of it: heatlens record --pid {0}", data.count())};
  case FewerRuns:
    return Explanation{text("the program ran only {0} of {1} times, since {2}", data.count(0),
                            data.count(1), data.name())};
  case ProgramEnded:
    return Explanation{"the program " +
                       Ending{int(data.count(0)), int(data.count(1))}.description()};
  case LoadFailed:
    return Explanation{
        text("the load ended with status {0}, so it may not have done its work", data.count())};
  case ServerKilled:
    return Explanation{
        text("{0} had not ended {1} s after SIGTERM, and was killed", data.name(), data.count())};
  case RacerFailed:
    return Explanation{
        text("a program ended with status {0}, so it may not have done its work", data.count())};
  case TimedCommandFailed:
    return Explanation{
        text("the command of --run ended with status {0}, so it may not have done its work",
             data.count())};
  case Interrupted:
    return Explanation{"interrupted; what was recorded is in " + data.name()};
  case CountingRun:
    return Explanation{text("running it again to count, with {0}; that should take about {1}.",
                            Engine(data.count(0)) == Engine::Builtin
                                ? "its own engine"
                                : nameOf(Engine(data.count(0))),
                            data.time(1)),
                       data.name()};
  case Recounting:
    return Explanation{"counting once more, to see that it always does the same work."};
  case Retiming:
    return Explanation{"running it again, since its counts agree but its times do not."};
  case TracingRun:
    return Explanation{
        text("{0} to find its cache misses and mispredicted branches.",
             data.flag() ? "tracing it for a while, with short stops," : "running it again,")};
  default:
    return std::nullopt;
  }
}

} // namespace heatlens
