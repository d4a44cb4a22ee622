#include "runner/perf_record.h"

#include "indexer/jobs/process.h"
#include "indexer/recording/perf/runs.h"
#include "indexer/support/log.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

#include <unistd.h>

namespace heatlens {
namespace {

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

/// Copies of the stack give the right callers for any build, and for libc, which has no frame
/// pointers. They are large, so they come less often.
std::vector<std::string> samplingFlags(const PerfRequest &request) {
  // A prime number of branches cannot fall in step with a loop.
  if (request.takesBranches)
    return {"-c", "400009", "-j", "any,u", "--call-graph", "fp"};
  const llvm::Triple host(llvm::sys::getProcessTriple());
  const bool canUnwind = host.getArch() == llvm::Triple::x86_64 || host.isAArch64();
  const bool copiesStacks = request.callGraph.empty() ? canUnwind : request.callGraph == "dwarf";
  const unsigned usual = copiesStacks ? 1000 : 4000;
  return {"-F", std::to_string(request.frequency ? request.frequency : usual), "--call-graph",
          copiesStacks ? "dwarf,16384" : "fp"};
}

} // namespace

PerfRecorder::PerfRecorder(PerfRequest request, const Progress &progress)
    : request_(std::move(request)), perf_(findPerf()) {
  if (request_.process == 0)
    findProgram(request_.command.front());
  else if (::kill(request_.process, 0) != 0)
    fail("cannot attach to process {0}: {1}", request_.process, llvm::sys::StrError());
  chooseFlags(progress);
}

// A software clock needs no hardware counters. Where the kernel may not be sampled, user code may.
// Larger buffers lose fewer samples, and may pass the limit on locked memory.
void PerfRecorder::chooseFlags(const Progress &progress) {
  std::string refusal;
  const std::string event = !request_.event.empty()  ? request_.event
                            : request_.takesBranches ? "branches:u"
                                                     : "cpu-clock";
  for (const std::string &candidate : {event, event + ":u"})
    for (const bool hasLargeBuffers : {true, false}) {
      flags_ = {"--no-bpf-event", "-e", candidate};
      llvm::append_range(flags_, samplingFlags(request_));
      if (hasLargeBuffers)
        llvm::append_values(flags_, "-m", "4M");
      std::vector<std::string> trial = {perf_, "record", "--no-buildid"};
      llvm::append_range(trial, flags_);
      llvm::append_values(trial, "-o", "/dev/null", "--", perf_, "--version");
      try {
        runProgram(trial, progress);
        return;
      } catch (const Error &error) {
        refusal = candidate == event ? error.what() : refusal;
      }
    }
  fail("perf cannot sample {0} here: {1}\nIf it lacks permission: kernel.perf_event_paranoid is "
       "{2}, and 'sudo sysctl kernel.perf_event_paranoid=2' allows it. "
       "A container needs --cap-add PERFMON too.",
       event, refusal, paranoia());
}

std::vector<std::string> PerfRecorder::subject() const {
  if (request_.process != 0)
    return {"--pid", std::to_string(request_.process)};
  std::vector<std::string> words = {"--"};
  if (request_.repeat == 1) {
    llvm::append_range(words, request_.command);
    return words;
  }
  // With a path, the shell cannot take the program for a command of its own.
  llvm::append_values(words, "/bin/sh", "-c",
                      R"(n=$1; shift; while [ "$n" -gt 0 ]; do "$@" || exit; n=$((n - 1)); done)",
                      perf::repeatMarker.str(), std::to_string(request_.repeat),
                      findProgram(request_.command.front()));
  llvm::append_range(words, llvm::drop_begin(request_.command));
  return words;
}

Ending PerfRecorder::record(const std::string &output) const {
  std::vector<std::string> words = {"perf", "record", "--quiet"};
  llvm::append_range(words, flags_);
  llvm::append_values(words, "-o", output);
  llvm::append_range(words, subject());
  if (request_.seconds > 0)
    llvm::append_values(words, "--", "sleep", text("{0:F3}", request_.seconds));
  logAt(LogLevel::Info, "running {0}", llvm::join(words, " "));

  Ending ending =
      Child(perf_, words, {{-1, request_.reservesOutput ? STDERR_FILENO : -1, -1}}).wait();
  // perf ends as its program did. An attached one runs on.
  if (request_.process != 0 && ending.signal != 0 && !ending.isCrash())
    return {};
  if (request_.repeat > 1 && ending.status > 128 && ending.status < 128 + NSIG)
    ending.signal = ending.status - 128;
  return ending;
}

} // namespace heatlens
