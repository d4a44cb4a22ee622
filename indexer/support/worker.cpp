#include "indexer/support/worker.h"

#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include <chrono>
#include <csignal>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>

namespace heatlens {
namespace {

constexpr rlim_t memoryLimit = rlim_t(16) << 30;

// Stays valid when a rebuild or an upgrade replaces the file.
std::string workerExecutable = "/proc/self/exe";

std::chrono::seconds timeLimit() {
  uint32_t seconds = 300;
  if (const auto setting = llvm::sys::Process::GetEnv("HEATLENS_WORKER_SECONDS"))
    if (llvm::StringRef(*setting).getAsInteger(10, seconds))
      fail("HEATLENS_WORKER_SECONDS must be a whole number of seconds, not '{0}'", *setting);
  return std::chrono::seconds(seconds);
}

} // namespace

void runWorker(const std::vector<std::string> &job, OutputFile &out, const Progress &progress) {
  progress.stopIfCancelled();
  std::vector<llvm::StringRef> arguments = {"heatlens", workerFlag};
  arguments.insert(arguments.end(), job.begin(), job.end());
  const auto deadline = std::chrono::steady_clock::now() + timeLimit();
  const OutputFile errors = OutputFile::scratch();
  // Huge pages spare a compile most of its page faults. The user's own tunables come first.
  std::vector<llvm::StringRef> environment;
  for (char **variable = environ; *variable; ++variable)
    environment.emplace_back(*variable);
  if (!llvm::sys::Process::GetEnv("GLIBC_TUNABLES"))
    environment.emplace_back("GLIBC_TUNABLES=glibc.malloc.hugetlb=1");
  std::string failure;
  const llvm::sys::ProcessInfo child =
      llvm::sys::ExecuteNoWait(workerExecutable, arguments, environment,
                               {"", out.temporaryPath(), errors.temporaryPath()}, 0, &failure);
  if (child.Pid == llvm::sys::ProcessInfo::InvalidPid)
    fail("cannot start a worker process: {0}", failure);

  llvm::sys::ProcessInfo ended;
  while ((ended = llvm::sys::Wait(child, 0, &failure)).Pid == 0) {
    if (progress.cancelled() || std::chrono::steady_clock::now() > deadline) {
      ::kill(child.Pid, SIGKILL);
      llvm::sys::Wait(child, std::nullopt);
      progress.stopIfCancelled();
      fail("the worker process took longer than the limit of {0} s", timeLimit().count());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  if (ended.ReturnCode == 0)
    return;
  const std::string message = InputFile(errors.temporaryPath()).readUpTo(0, 500);
  llvm::StringRef lines = llvm::StringRef(message).ltrim();
  lines.consume_front("Error:\n");
  const llvm::StringRef firstLine = lines.split('\n').first;
  if (ended.ReturnCode < 0)
    fail("the worker process crashed: {0}", firstLine.empty() ? failure : firstLine.str());
  throw Error(firstLine.str());
}

std::string runWorker(const std::vector<std::string> &job, const Progress &progress) {
  OutputFile out = OutputFile::scratch();
  runWorker(job, out, progress);
  return readFile(out.temporaryPath());
}

void setWorkerExecutable(std::string path) { workerExecutable = std::move(path); }

void enterWorker() {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit noCore = {0, 0};
  ::setrlimit(RLIMIT_CORE, &noCore);
  // The address sanitizer reserves terabytes.
  if (LLVM_ADDRESS_SANITIZER_BUILD + LLVM_THREAD_SANITIZER_BUILD == 0) {
    const rlimit memory = {memoryLimit, memoryLimit};
    ::setrlimit(RLIMIT_DATA, &memory);
  }
}

} // namespace heatlens
