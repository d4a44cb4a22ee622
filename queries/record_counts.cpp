// The runs that `record --counts` makes after the timed one. They are apart from it, since the
// stops of tracing would change its waits and its threads' contention.
#include "queries/record_steps.h"

#include "indexer/counting/counts_trailer.h"
#include "indexer/measurements/clock_rate.h"
#include "queries/counting_runs.h"
#include "runner/run/interruptions.h"
#include "runner/simulating/simulating_tracer.h"

#include <llvm/TargetParser/Host.h>

namespace heatlens {
namespace {

struct TracedRun {
  std::vector<SimulatedModule> modules;
  /// As in WorkEvidence.
  double time = 0;
  std::optional<Ending> ending;
  std::optional<Problem> failure;
};

TracedRun trace(Inquiry &inquiry, const RecordRequest &request, Input *input) try {
  // For a process that is attached to. Its threads are held for about half of this.
  constexpr double seconds = 3;
  const ProfileIndex &timed = inquiry.index();
  const Recording &recording = timed.recording();
  Subject subject = request.subject;
  subject.repeat = 1;
  double cpuTime = double(timed.info().totalSamples) / recording.runs;
  if (subject.isAttached() && subject.load.empty()) {
    subject.seconds = seconds;
    cpuTime *= seconds * 1e9 / 2 / double(std::max<uint64_t>(1, recording.wallNanoseconds));
  }
  SimulatingTracer tracer(subject, std::chrono::nanoseconds(int64_t(cpuTime)),
                          request.sampling.mayInterrupt);
  inquiry.notify(Problem::note(Problem::Code::TracingRun, subject.isAttached()));
  const Observed observed = tracer.record({.input = input, .output = Run::Output::Captured});
  if (Interruptions::haveCome())
    throw Cancelled();
  return {tracer.modules(), observed.cpuSeconds * 1e9, observed.ending};
} catch (const Error &error) {
  return {.failure = Problem::warning(Problem::Code::NotSimulated, error.what())};
}

void requireSameEnding(const Ending &timed, const Ending &later, llvm::StringRef lastErrors) {
  if (later.status != timed.status)
    fail("The timed run {0}, but a later run {1}, so it did different work. Check the files that "
         "it writes.\n{2}",
         timed.description(), later.description(), lastErrors);
}

void requireRepeatable(const Input *input) {
  if (const std::string obstacle = input ? input->obstacle() : ""; !obstacle.empty())
    fail("The program was not run again, since {0}.", obstacle);
}

/// Runs the unchanged program a few times, until one run takes as long as the timed one.
bool canRepeatTime(Inquiry &inquiry, const RecordRequest &request, Input &input,
                   const Ending &timed, const WorkEvidence &evidence) {
  constexpr int mostRuns = 3;
  inquiry.notify(Problem::note(Problem::Code::Retiming));
  for (int run = 0; run < mostRuns; ++run) {
    const Ending later = runUncounted(request.subject.command, input);
    if (later.status != timed.status)
      return false;
    if (repeatsTimedRun(evidence, later.cpuSeconds * 1e9))
      return true;
  }
  return false;
}

ExactCounts runAgain(Inquiry &inquiry, const RecordRequest &request, Input *input,
                     const Ending &ending) {
  if (ending.signal != 0 || Interruptions::haveCome())
    fail("The program {0}, so it was not run again.",
         ending.signal ? ending.description() : "was interrupted");
  requireRepeatable(input);
  const Interruptions interruptions;
  TracedRun traced = trace(inquiry, request, input);
  if (traced.ending)
    requireSameEnding(ending, *traced.ending, "");
  if (request.subject.isAttached() || !request.countsExactly) {
    if (traced.failure)
      throw Error(traced.failure->names.front());
    return {.simulated = std::move(traced.modules)};
  }

  requireRepeatable(input);
  CountedRun counted = CountingRuns(inquiry, request, *input, ending, traced.time).run();
  requireSameEnding(ending, counted.ending, counted.lastErrors);
  const WorkEvidence evidence = WorkEvidence::of(inquiry.index(), counted, traced.time);
  const bool wasNoise =
      needsRetiming(evidence) && canRepeatTime(inquiry, request, *input, ending, evidence);
  const std::optional<Problem> sign = wasNoise ? std::nullopt : signOfOtherWork(evidence);
  ExactCounts counts = std::move(counted.counts);
  counts.simulated = std::move(traced.modules);
  counts.isOtherWork = sign.has_value();
  if (sign)
    counts.problems.push_back(Problem::warning(Problem::Code::OtherWork, *sign));
  if (traced.failure)
    counts.problems.push_back(*traced.failure);
  return counts;
}

} // namespace

void addCounts(Inquiry &inquiry, const RecordRequest &request, const RecordingFile &file,
               Input *input, const Ending &ending, std::vector<double> clockRates) {
  constexpr const char *failure = "{0} has the time, but no counts. {1}";
  ExactCounts counts;
  try {
    counts = runAgain(inquiry, request, input, ending);
  } catch (const Error &error) {
    fail(failure, request.output, error.what());
  } catch (const Cancelled &) {
    Interruptions::endIfAsked();
    fail(failure, request.output, "Counting was interrupted.");
  }
  const ClockRate clock = ClockRate::of(std::move(clockRates));
  counts.cpu = llvm::sys::getHostCPUName();
  counts.cyclesPerNanosecond = clock.cyclesPerNanosecond;
  counts.clockError = clock.error;
  appendCounts(file.file().path(), request.output, counts);
  if (!file.isInPlace())
    fail("{0}: another program has moved or replaced it meanwhile. The counts went with the "
         "recording that they belong to",
         request.output);
  inquiry.project().useProfile(file.path());
}

} // namespace heatlens
