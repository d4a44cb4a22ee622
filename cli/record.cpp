#include "cli/commands.h"
#include "indexer/recording/read_recording.h"
#include "indexer/support/worker.h"
#include "providers/hotness/hottest.h"
#include "providers/json.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <csignal>

namespace heatlens {
namespace {

namespace fs = llvm::sys::fs;

std::string paranoia() {
  const auto level = llvm::MemoryBuffer::getFileAsStream("/proc/sys/kernel/perf_event_paranoid");
  return level ? (*level)->getBuffer().trim().str() : "unknown";
}

std::string findPerf() {
  const auto path = llvm::sys::findProgramByName("perf");
  if (!path)
    throw Error("perf is not installed. Install the package linux-perf on Debian, "
                "linux-tools-generic on Ubuntu, or perf elsewhere");
  return *path;
}

/// A software clock needs no hardware counters. Where the kernel may not be sampled, user code may.
std::string chooseEvent(const std::string &perf, const std::string &wanted,
                        const Progress &progress) {
  std::string refusal;
  const std::string event = wanted.empty() ? "cpu-clock" : wanted;
  for (const std::string &candidate : {event, event + ":u"})
    try {
      runProgram({perf, "record", "--no-buildid", "--no-bpf-event", "-e", candidate, "-o",
                  "/dev/null", "--", perf, "--version"},
                 progress);
      return candidate;
    } catch (const Error &error) {
      refusal = refusal.empty() ? error.what() : refusal;
    }
  fail("perf cannot sample {0} here: {1}\nIf it lacks permission: kernel.perf_event_paranoid is "
       "{2}, and 'sudo sysctl kernel.perf_event_paranoid=2' allows it. "
       "A container needs --cap-add PERFMON too.",
       event, refusal, paranoia());
}

/// Returns perf's status, which is the program's.
int runPerf(Session &session, const RecordOptions &options, const std::string &output) {
  const std::string perf = findPerf();
  const std::string &program = options.command.front();
  if (const auto found = llvm::sys::findProgramByName(program); !found || !fs::can_execute(*found))
    fail("{0}: there is no such program{1}", program,
         fs::can_execute(program) ? text("; write ./{0}", program) : "");
  const std::string event = chooseEvent(perf, session.inputs().settings().event, session.progress);
  const std::string frequency = std::to_string(options.frequency);
  std::vector<llvm::StringRef> arguments = {
      "perf",         "record",          "--quiet", "--no-bpf-event", "-e", event, "-F", frequency,
      "--call-graph", options.callGraph, "-o",      output,           "--"};
  llvm::append_range(arguments, options.command);
  // Ctrl+C is for the program. perf then finishes the recording.
  const auto previous = std::signal(SIGINT, [](int) {});
  const int result = session.wantsJson ? ::dup(STDOUT_FILENO) : -1;
  if (result >= 0)
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
  const int status = llvm::sys::ExecuteAndWait(perf, arguments);
  if (result >= 0)
    ::dup2(result, STDOUT_FILENO);
  std::signal(SIGINT, previous);
  return status;
}

/// Mapping a file keeps its text, so that the counts can follow the edits that come next.
void keepSources(Session &session) {
  constexpr size_t mostFunctions = 500;
  const Snapshot &snapshot = session.snapshotWithSources();
  for (const FunctionCost &cost :
       hottestFunctions(snapshot, &FunctionTotals::inclusive, mostFunctions, session.progress))
    snapshot.sources->locate(cost.function, std::nullopt, session.progress);
}

} // namespace

void record(Session &session, const RecordOptions &options) {
  const std::string output = absolutePath(options.output);
  if (fs::exists(output) &&
      (!fs::is_regular_file(output) ||
       !looksLikeRecording(InputFile(output).readUpTo(0, recordingStartBytes))))
    fail("{0}: this is not a recording, so it is not replaced; name another file", options.output);
  // The earlier recording stays until the new one is known to be good.
  const std::string partial = text("{0}.{1}{2}", output, ::getpid(), OutputFile::partialSuffix);
  saveFile(partial, "");
  const llvm::scope_exit removePartial([&] { ::unlink(partial.c_str()); });
  const int status = runPerf(session, options, partial);
  if (FileStamp::of(partial).size == 0)
    fail("{0}: perf recorded nothing, and ended with status {1}", options.output, status);
  try {
    openProfile(partial, session.progress);
  } catch (const Error &error) {
    llvm::StringRef cause = error.what();
    cause.consume_front(partial + ": ");
    fail("{0}: not written: {1}", options.output, cause);
  }
  const std::string previous = fs::exists(output) ? output + ".old" : "";
  if (const std::error_code error =
          previous.empty() ? std::error_code() : fs::rename(output, previous);
      error || fs::rename(partial, output))
    fail("{0}: cannot put the recording in place", options.output);
  if (status != 0)
    session.out.note("warning", status < 0 ? "the program was stopped by a signal"
                                           : text("the program ended with status {0}", status));

  session.useProfile(output);
  keepSources(session);
  const ProfileInfo &info = session.index().info();
  const std::vector<Problem> &problems = session.snapshot().sources->problems();
  if (session.wantsJson) {
    session.out.json({{"output", output},
                      {"previous", previous.empty() ? Json() : Json(previous)},
                      {"status", status},
                      {"samples", info.recordedSamples},
                      {"profile", summaryJson(session.index())},
                      {"problems", problems}});
  } else {
    session.out.line(text("Recorded {0} ({1}) in {2}", plural(info.recordedSamples, "sample"),
                          countLabel(info.totalSamples, info.has(ProfileInfo::Time)),
                          options.output),
                     Style::Bold);
    top(session, {.limit = 5, .warns = false});
    if (!previous.empty())
      session.out.line(text("To see what changed: heatlens diff --profile {0}", options.output));
  }
  session.out.warn(problems);
}

} // namespace heatlens
