#include "indexer/jobs/process.h"

#include "indexer/support/cores.h"
#include "indexer/support/files.h"
#include "indexer/support/log.h"
#include "indexer/support/units.h"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>

namespace heatlens {
namespace {

using Clock = std::chrono::steady_clock;

constexpr rlim_t memoryLimit = rlim_t(16) << 30;
/// Beside a busy program it still gets a tenth of a core, so it ends some time.
constexpr int lowerPriority = 10;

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
pid_t spawn(const char *program, char *const *arguments, const std::array<int, 3> &standardFiles,
            Process::Urgency urgency) {
  const pid_t parent = ::getpid();
  const pid_t child = ::vfork(); // NOLINT(bugprone-unsafe-functions): see above.
  if (child != 0)
    return child < 0 ? -errno : child;
  enterWorker();
  if (urgency == Process::Urgency::Low)
    std::ignore = ::nice(lowerPriority);
  if (::getppid() == parent && ::dup2(standardFiles[0], STDIN_FILENO) >= 0 &&
      ::dup2(standardFiles[1], STDOUT_FILENO) >= 0 && ::dup2(standardFiles[2], STDERR_FILENO) >= 0)
    ::execv(program, arguments);
  constexpr int cannotExecute = 126;
  ::_exit(cannotExecute);
}

/// The kernel ends a child with the thread that started it, so one thread that never ends starts
/// all.
pid_t onLastingThread(std::function<pid_t()> start) {
  static auto &thread = *new boost::asio::thread_pool(1);
  std::packaged_task<pid_t()> task(std::move(start));
  std::future<pid_t> child = task.get_future();
  boost::asio::post(thread, [task = std::move(task)]() mutable { task(); });
  return child.get();
}

/// The first line, unless that is a warning and an error follows.
std::string causeIn(llvm::StringRef messages) {
  constexpr size_t longest = 500;
  messages = messages.ltrim();
  messages.consume_front("Error:\n");
  const llvm::StringRef first = messages.split('\n').first;
  if (first.contains_insensitive("warning"))
    for (const llvm::StringRef line : llvm::split(messages, '\n'))
      if (line.contains_insensitive("error:"))
        return line.take_front(longest).str();
  return first.take_front(longest).str();
}

} // namespace

Process::Process(const std::string &program, std::vector<std::string> words, int output,
                 Urgency urgency) {
  std::array<int, 2> ends = {};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail("cannot start a worker process: {0}", llvm::sys::StrError());
  socket_ = ends[0];
  errors_ = ::memfd_create("errors", MFD_CLOEXEC);
  ::fcntl(errors_, F_SETFL, O_APPEND);
  const std::vector<char *> arguments = terminatedPointers(words);
  id_ = onLastingThread([&] {
    return spawn(program.c_str(), arguments.data(),
                 {ends[1], output < 0 ? errors_ : output, errors_}, urgency);
  });
  ::close(ends[1]);
  if (id_ > 0)
    return;
  ::close(socket_);
  ::close(errors_);
  fail("cannot start a worker process: {0}", llvm::sys::StrError(-id_));
}

Process::~Process() {
  if (!status_) {
    ::kill(id_, SIGKILL);
    llvm::sys::RetryAfterSignal(-1, ::waitpid, id_, nullptr, 0);
  }
  ::close(socket_);
  ::close(errors_);
}

bool Process::hasEnded() {
  if (int status = 0; !status_ && ::waitpid(id_, &status, WNOHANG) != 0)
    status_ = status;
  return status_.has_value();
}

std::chrono::nanoseconds Process::timeWithoutCore() const {
  int64_t longest = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator thread(text("/proc/{0}/task", id_), error), end;
       !error && thread != end; thread.increment(error)) {
    int64_t running = 0;
    int64_t waiting = 0;
    std::ifstream(thread->path() / "schedstat") >> running >> waiting;
    longest = std::max(longest, waiting);
  }
  return std::chrono::nanoseconds(longest);
}

std::string Process::exchange(llvm::StringRef request,
                              llvm::function_ref<bool(llvm::StringRef)> isWhole,
                              Scheduler::Turn &turn, const Progress &progress) {
  constexpr int patienceMilliseconds = 10;
  if (request.empty())
    ::shutdown(socket_, SHUT_WR);
  Clock::time_point deadline = Clock::now() + timeLimit();
  std::chrono::nanoseconds excused = timeWithoutCore();
  std::string reply;
  std::string piece(256 << 10, '\0');
  CoreAvoider avoider(id_);
  while (!isWhole(reply)) {
    if (!status_)
      avoider.update();
    progress.stopIfCancelled();
    if (Clock::now() > deadline) {
      const std::chrono::nanoseconds before = std::exchange(excused, timeWithoutCore());
      deadline += std::max(excused, before) - before;
    }
    if (Clock::now() > deadline)
      fail("the worker process took longer than the limit of {0} s", timeLimit().count());
    if (!turn.mayRun()) {
      logAt(LogLevel::Debug, "process {0} pauses for more urgent work", id_);
      const Clock::time_point pause = Clock::now();
      ::kill(id_, SIGSTOP);
      turn.wait();
      ::kill(id_, SIGCONT);
      deadline += Clock::now() - pause;
    }

    pollfd ready = {socket_, short(request.empty() ? POLLIN : POLLIN | POLLOUT)};
    ::poll(&ready, 1, patienceMilliseconds);
    if (ready.revents & POLLOUT) {
      const ssize_t sent =
          ::send(socket_, request.data(), request.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      request = request.drop_front(std::max<ssize_t>(0, sent));
    }
    const ssize_t received = ::recv(socket_, piece.data(), piece.size(), MSG_DONTWAIT);
    if (received > 0) {
      reply.append(piece, 0, received);
    } else if (hasEnded()) {
      // Its last words may have come after the look above.
      if (::recv(socket_, piece.data(), 1, MSG_DONTWAIT | MSG_PEEK) > 0)
        continue;
      failIfItFailed();
      break;
    } else if (received == 0) {
      // It has closed its end, and is about to exit.
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
  // What it said of this job is no cause of the next one's failure.
  std::ignore = ::ftruncate(errors_, 0);
  return reply;
}

void Process::failIfItFailed() const {
  if (*status_ == 0)
    return;
  std::string message(1 << 20, '\0');
  message.resize(std::max<ssize_t>(0, ::pread(errors_, message.data(), message.size(), 0)));
  const std::string cause = causeIn(message);
  if (WIFSIGNALED(*status_))
    fail("the worker process crashed: {0}",
         cause.empty() ? ::strsignal(WTERMSIG(*status_)) : cause);
  throw Error(cause.empty() ? text("it ended with status {0}", WEXITSTATUS(*status_)) : cause);
}

void runProgram(const std::vector<std::string> &command, OutputFile &out,
                const Progress &progress) {
  const auto program = llvm::sys::findProgramByName(command.front());
  if (!program)
    fail("cannot run {0}: {1}", command.front(), program.getError().message());
  Scheduler::Turn turn(Scheduler::ofProcess(), {}, progress);
  turn.wait();
  const Clock::time_point start = Clock::now();
  Process(*program, command, out.descriptor())
      .exchange("", [](llvm::StringRef) { return false; }, turn, progress);
  logAt(LogLevel::Info, "ran in {0}: {1}", duration((Clock::now() - start).count()),
        llvm::join(command, " "));
}

std::string runProgram(const std::vector<std::string> &command, const Progress &progress) {
  OutputFile out = OutputFile::inMemory();
  runProgram(command, out, progress);
  return readFile(out.temporaryPath());
}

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
