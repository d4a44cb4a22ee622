#include "queries/record.h"

#include "indexer/formats/writers.h"
#include "indexer/jobs/store.h"
#include "indexer/open/traced_profile.h"
#include "indexer/recording/perf/perf_data.h"
#include "indexer/support/shell.h"
#include "queries/record_steps.h"
#include "queries/recorded_runs.h"
#include "runner/branches/branch_tracer.h"
#include "runner/run/interruptions.h"
#include "runner/sampling/recorder.h"

namespace heatlens {
namespace {

/// Empty unless the CPU's branch records can be read here.
std::optional<Recorder> hardwareRecorder(const RecordRequest &request, MappedFiles &files,
                                         const Progress &progress) {
  try {
    return std::optional<Recorder>(std::in_place, request.subject, request.sampling, files,
                                   progress);
  } catch (const Error &) {
    return std::nullopt;
  }
}

Observed recordWithHardware(Recorder &recorder, const RecordingFile &file, const RecordedRuns &runs,
                            StackSet &set, const Progress &progress) {
  const Recorder::Result result = recorder.record(file.file().get(), runs.circumstances());
  if (!result.writeFailure.empty())
    fail("{0}: cannot write: {1}", file.path(), result.writeFailure);
  BuildFinder builds(file.path(), "", set.recording, progress);
  WaitLog waits;
  if (result.samples > 0)
    perf::readPerfData(InputFile(file.file().path(), file.path()), {}, builds, set, waits,
                       progress);
  return result.observed;
}

/// The run may have taken hours. Returns what to tell the user.
std::string keepTraces(const std::string &output, const StackSet &set,
                       const MappedFiles::Kept &kept) try {
  const std::string name = output + ".traces";
  RecordingFile file(name);
  if (const std::string failure = writeTraces(set, file.file().get()); !failure.empty())
    fail("{0}: {1}", name, failure);
  file.putInPlace();
  store::claimBuilds({fingerprintOf(InputFile(file.path())), file.path()}, kept.builds);
  return text("The traces are kept. To count them again: heatlens convert --profile {0} --format "
              "extbinary -o {1}",
              forShell(name), forShell(output));
} catch (const Error &error) {
  return text("The traces could not be kept either: {0}", error.what());
}

void checkSampleCount(uint64_t samples, bool isTraced, std::vector<Problem> &problems) {
  // A trace is about ten times as long as the hardware's records.
  if (const uint64_t enough = isTraced ? 500 : 5000; samples < enough)
    problems.push_back(Problem::warning(Problem::Code::TooFewBranchSamples, samples, enough));
}

} // namespace

BranchesAnswer recordBranches(Inquiry &inquiry, RecordRequest request) {
  prepareToRecord(inquiry, request);
  RecordedRuns runs(request, inquiry.notify);
  RecordingFile file(request.output, RecordingFile::Kind::SampleProfile);
  MappedFiles files;
  StackSet set;
  std::optional<Recorder> hardware = hardwareRecorder(request, files, inquiry.progress);
  std::optional<BranchTracer> tracer;
  if (!hardware)
    tracer.emplace(request.subject, request.sampling, files, set);
  const Sampler sampler = hardware ? hardware->sampler() : tracer->sampler();
  explainSampler(inquiry, sampler);
  runs.announce();

  std::optional<Interruptions> interruptions(std::in_place);
  const Observed observed = hardware
                                ? recordWithHardware(*hardware, file, runs, set, inquiry.progress)
                                : tracer->record(runs.circumstances());
  const std::chrono::duration<double> took = observed.runs.back().end - observed.runs.front().start;
  tracer.reset();
  const MappedFiles::Kept kept = files.finish();
  set.recording.copies = kept.copies;
  store::dropUnneeded(store::Dropping::AfterAMonth);
  interruptions.reset();
  runs.conclude(observed);

  BranchesAnswer answer = {.path = file.path(),
                           .samples = set.samples,
                           .seconds = took.count(),
                           .isFromHardware = hardware.has_value(),
                           .sampler = sampler,
                           .ending = observed.ending};
  TracedProfile &traced = answer.traced;
  try {
    traced = profileOfBranches(request.output, set, inquiry.progress);
    saveProfile(*traced.index,
                traced.gccVersion ? formatForGcc(traced.gccVersion) : OutputFormat::ExtBinary,
                file.partialPath(), inquiry.progress);
  } catch (const NothingToCount &error) {
    if (answer.ending.status == 0)
      throw;
    inquiry.notify(*error.problem);
    return answer;
  } catch (const Error &error) {
    fail("{0}\n{1}", error.what(), keepTraces(request.output, set, kept));
  }
  file.putInPlace();
  checkSampleCount(set.samples, !hardware, traced.problems);
  llvm::append_range(traced.problems, set.recording.problems);

  inquiry.project().useProfile(file.path());
  inquiry.project().useBinary(traced.program);
  keepSources(inquiry);
  return answer;
}

} // namespace heatlens
