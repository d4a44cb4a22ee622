#include "queries/record.h"

#include "indexer/jobs/store.h"
#include "indexer/measurements/clock_rate.h"
#include "indexer/recording/allocations/allocation_trailer.h"
#include "queries/record_steps.h"
#include "queries/recorded_runs.h"
#include "runner/run/interruptions.h"
#include "runner/sampling/allocation_counter.h"
#include "runner/sampling/recorder.h"

namespace heatlens {
namespace {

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

/// The files that only its stacks are in are then to be kept too.
void addAllocations(const AllocationCounter &counter, const Inquiry &inquiry,
                    const std::string &name, const RecordingFile &file, MappedFiles &files) {
  if (!counter.wasLoaded())
    fail("{0} has the time, but no allocations. The program did not load heatlens's library", name);
  // A part of the counts would later pass for all of them.
  if (counter.wasBypassed())
    inquiry.notify(Problem::warning(Problem::Code::AllocationsBypassed));
  else
    appendAllocations(file.file().path(), name, counter.log(files));
}

} // namespace

RecordAnswer recordSamples(Inquiry &inquiry, RecordRequest request) {
  prepareToRecord(inquiry, request);
  RecordedRuns runs(request, inquiry.notify);
  Circumstances circumstances = runs.circumstances();
  std::optional<AllocationCounter> counter;
  if (request.countsAllocations)
    circumstances.variables =
        counter.emplace(findProgram(request.subject.command.front())).variables();
  RecordingFile file(request.output);
  MappedFiles files;
  Recorder recorder(request.subject, request.sampling, files, inquiry.progress);
  explainSampler(inquiry, recorder.sampler());
  runs.announce();

  std::optional<Interruptions> interruptions(std::in_place);
  const size_t bursts = request.counts ? 150 : 0;
  std::vector<double> clockRates = sampleClockRate(bursts);
  const Recorder::Result result = recorder.record(file.file().get(), circumstances);
  llvm::append_range(clockRates, sampleClockRate(bursts));
  runs.conclude(result.observed);
  const Ending &ending = result.observed.ending;
  if (!result.writeFailure.empty())
    failAfterFullDisk(request.output, file, result);
  if (result.samples == 0 && result.waits == 0)
    fail("{0}: not written: the recording has no samples{1}", request.output,
         ending.status == 0 ? "; let the program run for longer"
                            : ", and the program " + ending.description());
  const std::string previous = file.putInPlace();
  claimBuilds(file, result.kept);
  if (counter) {
    addAllocations(*counter, inquiry, request.output, file, files);
    claimBuilds(file, files.finish());
  }
  store::dropUnneeded(store::Dropping::AfterAMonth);
  interruptions.reset();
  if (Interruptions::askToEnd())
    inquiry.notify(Problem::note(Problem::Code::Interrupted, request.output));
  Interruptions::endIfAsked();

  try {
    inquiry.project().useProfile(file.path());
    keepSources(inquiry);
  } catch (const ProblemError &) {
    throw;
  } catch (const Error &error) {
    fail("{0} is recorded, and cannot be read now: {1}", request.output, error.what());
  }
  if (request.counts) {
    addCounts(inquiry, request, file, runs.circumstances().input, ending, std::move(clockRates));
    claimBuilds(file, result.kept);
    keepSources(inquiry);
  }
  return {inquiry.snapshotWithSources(), file.path(), previous, ending};
}

Highlights askHighlights(const Snapshot &snapshot, const Progress &progress) {
  constexpr size_t mostRows = 5;
  const HottestQuestion question = {.snapshot = snapshot, .limit = mostRows, .goesBySymbols = true};
  Highlights highlights = {.functions = askHottestFunctions(question, progress)};
  if (llvm::any_of(snapshot.index->recording().modules, std::mem_fn(&RecordedModule::hasLines))) {
    highlights.lines = askHottestLines(question, progress);
    highlights.findings = askFindings(snapshot, *question.edits, mostRows, progress);
  }
  return highlights;
}

} // namespace heatlens
