#include "cli/commands.h"
#include "indexer/open/traced_profile.h"
#include "indexer/recording/perf/perf_data.h"
#include "runner/quiet_run.h"
#include "runner/recording_file.h"
#include "runner/trace/branch_tracer.h"

namespace heatlens {
namespace {

/// Empty unless perf can read branch records here.
std::optional<PerfRecorder> hardwareRecorder(const PerfRequest &request, const Progress &progress) {
  try {
    return std::optional<PerfRecorder>(std::in_place, request, progress);
  } catch (const Error &) {
    return std::nullopt;
  }
}

Ending recordWithHardware(const PerfRecorder &recorder, const std::string &path, StackSet &set,
                          const Progress &progress) {
  const Ending ending = recorder.record(path);
  BuildFinder builds(path, "", set.recording.modules, progress);
  perf::readPerfData(InputFile(path), {}, builds, set, progress, nullptr);
  return ending;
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

void recordBranches(Session &session, const RecordOptions &options, const PerfRequest &request,
                    llvm::function_ref<void(const Ending &)> onEnd) {
  RecordingFile file(options.output, RecordingFile::Kind::SampleProfile);
  StackSet set;
  const std::optional<PerfRecorder> hardware = hardwareRecorder(request, session.progress);
  std::optional<BranchTracer> tracer;
  if (!hardware)
    tracer.emplace(request, set, session.progress);

  std::optional<Interruptions> interruptions(std::in_place);
  const auto start = std::chrono::steady_clock::now();
  const Ending ending =
      hardware ? recordWithHardware(*hardware, file.partialPath(), set, session.progress)
               : tracer->record();
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  interruptions.reset();
  tracer.reset();
  onEnd(ending);
  session.exitStatus = ending.status;
  if (ending.status != 0)
    session.out.note("warning", "the program " + ending.description());

  TracedProfile traced;
  try {
    traced = profileOfBranches(options.output, set, session.progress);
  } catch (const Error &error) {
    if (ending.status == 0)
      throw;
    return session.out.note("error", error.what());
  }
  saveProfile(*traced.index, OutputFormat::ExtBinary, file.partialPath(), session.progress);
  file.putInPlace();
  checkSampleCount(set.samples, !hardware, traced.problems);
  llvm::append_range(traced.problems, set.recording.problems);

  const std::string flags = flagsToBuildWith(traced, forShell(file.path()));
  if (session.wantsJson) {
    session.out.json({{"output", file.path()},
                      {"status", ending.signal ? -2 : ending.status},
                      {"ending", "the program " + ending.description()},
                      {"crashed", ending.isCrash()},
                      {"samples", set.samples},
                      {"seconds", took.count()},
                      {"method", hardware ? "hardware" : "software"},
                      {"binaries", traced.binaries},
                      {"flags", flags},
                      {"profile", summaryJson(*traced.index)},
                      {"problems", traced.problems}});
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
  session.project().useBinary(traced.binaries.front());
  keepSources(session);
}

} // namespace heatlens
