#include "cli/record.h"

#include "indexer/jobs/store.h"
#include "indexer/open/traced_profile.h"
#include "indexer/recording/perf/perf_data.h"
#include "runner/branches/branch_tracer.h"
#include "runner/run/interruptions.h"
#include "runner/run/shell.h"
#include "runner/sampling/recorder.h"

namespace heatlens {
namespace {

/// Empty unless the CPU's branch records can be read here.
std::optional<Recorder> hardwareRecorder(const RecordOptions &options, MappedFiles &files,
                                         const Progress &progress) {
  try {
    return std::optional<Recorder>(std::in_place, options.subject, options.sampling, files,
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
  if (result.samples > 0)
    perf::readPerfData(InputFile(file.file().path(), file.path()), {}, builds, set, progress);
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

/// Empty for a compiler that cannot read the profile.
std::string flagsToBuildWith(const TracedProfile &traced, const std::string &output) {
  const ProfileInfo &info = traced.index->info();
  if (traced.compiler == TracedProfile::Compiler::Rust)
    return "-Zprofile-sample-use=" + output;
  if (traced.compiler == TracedProfile::Compiler::Other)
    return "";
  return text("-g {0}{1} -fprofile-sample-use={2}",
              info.has(ProfileInfo::ProbeBased) ? "-fpseudo-probe-for-profiling"
                                                : "-fdebug-info-for-profiling",
              info.has(ProfileInfo::UniqueSuffixes) ? " -funique-internal-linkage-names" : "",
              output);
}

void checkSampleCount(uint64_t samples, bool isTraced, std::vector<Problem> &problems) {
  // A trace is about ten times as long as the hardware's records.
  if (const uint64_t enough = isTraced ? 500 : 5000; samples < enough)
    problems.push_back(
        {Problem::Severity::Warning,
         text("{0} are too few: the compiler will take code that was missed for cold.",
              plural(samples, "sample")),
         text("Aim for {0:N} or more, with more work, --repeat or more --overhead.", enough)});
}

} // namespace

void recordBranches(Session &session, const RecordOptions &options, RecordedRuns &runs) {
  RecordingFile file(options.output, RecordingFile::Kind::SampleProfile);
  MappedFiles files;
  StackSet set;
  std::optional<Recorder> hardware = hardwareRecorder(options, files, session.progress);
  std::optional<BranchTracer> tracer;
  if (!hardware)
    tracer.emplace(options.subject, options.sampling, files, set);
  const Sampler sampler = hardware ? hardware->sampler() : tracer->sampler();
  explainSampler(session, sampler);
  runs.announce();

  std::optional<Interruptions> interruptions(std::in_place);
  const Observed observed = hardware
                                ? recordWithHardware(*hardware, file, runs, set, session.progress)
                                : tracer->record(runs.circumstances());
  const std::chrono::duration<double> took = observed.runs.back().end - observed.runs.front().start;
  tracer.reset();
  const MappedFiles::Kept kept = files.finish();
  set.recording.copies = kept.copies;
  store::dropUnneeded(store::Dropping::AfterAMonth);
  interruptions.reset();
  runs.conclude(observed);
  const Ending &ending = observed.ending;
  session.exitStatus = ending.status;

  TracedProfile traced;
  try {
    traced = profileOfBranches(options.output, set, session.progress);
    saveProfile(*traced.index, OutputFormat::ExtBinary, file.partialPath(), session.progress);
  } catch (const NothingToCount &error) {
    if (ending.status == 0)
      throw;
    return session.out.note("error", error.what());
  } catch (const Error &error) {
    fail("{0}\n{1}", error.what(), keepTraces(options.output, set, kept));
  }
  file.putInPlace();
  checkSampleCount(set.samples, !hardware, traced.problems);
  llvm::append_range(traced.problems, set.recording.problems);

  const std::string flags = flagsToBuildWith(traced, forShell(file.path()));
  if (session.wantsJson) {
    Json json = {{"output", file.path()},
                 {"samples", set.samples},
                 {"seconds", took.count()},
                 {"method", hardware ? "hardware" : "software"},
                 {"sampler", samplerJson(sampler)},
                 {"binaries", traced.binaries},
                 {"flags", flags},
                 {"profile", summaryJson(*traced.index)},
                 {"problems", traced.problems}};
    json.update(endingJson(ending));
    session.out.json(json);
  } else {
    session.out.line(text("Recorded {0} of branches in {1}, {2}: {3}",
                          plural(set.samples, "sample"), options.output,
                          hardware ? "from the hardware" : "traced in software",
                          plural(traced.index->info().records, "context")),
                     Style::Bold);
    session.out.line(flags.empty()
                         ? "heatlens can show it. To optimise with it, build and record with Clang."
                         : "Build again with your usual flags and: " + flags);
  }
  session.out.warn(traced.problems);
  session.project().useProfile(file.path());
  session.project().useBinary(traced.program);
  keepSources(session);
}

} // namespace heatlens
