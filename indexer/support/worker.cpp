#include "indexer/support/worker.h"

#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include <chrono>
#include <csignal>
#include <fcntl.h>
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

std::vector<char *> terminatedPointers(std::vector<std::string> &words) {
  std::vector<char *> pointers;
  for (std::string &word : words)
    pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// posix_spawn cannot set limits, nor tie the child's life to ours before it runs.
pid_t spawn(const std::string &program, std::vector<std::string> words, int output, int errors) {
  const std::vector<char *> arguments = terminatedPointers(words);
  const pid_t parent = ::getpid();
  const pid_t child = ::vfork(); // NOLINT(bugprone-unsafe-functions): see above.
  if (child < 0)
    fail("cannot start a worker process: {0}", llvm::sys::StrError());
  if (child > 0)
    return child;
  enterWorker();
  if (::getppid() == parent && ::dup2(output, STDOUT_FILENO) >= 0 &&
      ::dup2(errors, STDERR_FILENO) >= 0 &&
      ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0)
    ::execv(program.c_str(), arguments.data());
  constexpr int cannotExecute = 126;
  ::_exit(cannotExecute);
}

void run(const std::string &program, std::vector<std::string> words, OutputFile &out,
         const Progress &progress) {
  progress.stopIfCancelled();
  const auto deadline = std::chrono::steady_clock::now() + timeLimit();
  const OutputFile errors = OutputFile::scratch();
  llvm::sys::ProcessInfo child;
  child.Pid = child.Process =
      spawn(program, std::move(words), out.descriptor(), errors.descriptor());
  std::string failure;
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

} // namespace

void runWorker(const std::vector<std::string> &job, OutputFile &out, const Progress &progress) {
  std::vector<std::string> words = {"heatlens", workerFlag.str()};
  llvm::append_range(words, job);
  run(workerExecutable, std::move(words), out, progress);
}

void runProgram(const std::vector<std::string> &command, OutputFile &out,
                const Progress &progress) {
  const auto program = llvm::sys::findProgramByName(command.front());
  if (!program)
    fail("cannot run {0}: {1}", command.front(), program.getError().message());
  run(*program, command, out, progress);
}

std::string runProgram(const std::vector<std::string> &command, const Progress &progress) {
  OutputFile out = OutputFile::scratch();
  runProgram(command, out, progress);
  return readFile(out.temporaryPath());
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
