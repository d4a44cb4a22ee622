#include "indexer/jobs/worker.h"

#include "indexer/jobs/process.h"
#include "indexer/support/log.h"
#include "indexer/support/units.h"

#include <llvm/Support/Endian.h>
#include <llvm/Support/raw_ostream.h>

#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <list>
#include <thread>

namespace heatlens {
namespace {

using Clock = std::chrono::steady_clock;

// Stays valid when a rebuild or an upgrade replaces the file.
std::string workerExecutable = "/proc/self/exe";

struct Request {
  std::string name;
  std::string job;
};

constexpr size_t headerBytes = sizeof(uint64_t);

template <typename Message> std::string withHeader(const Message &message) {
  ByteWriter out;
  out.littleEndian(0, headerBytes);
  pack(message, out);
  llvm::support::endian::write64le(out.data(), out.size() - headerBytes);
  return out.view().str();
}

bool isWhole(llvm::StringRef bytes) {
  return bytes.size() >= headerBytes &&
         bytes.size() - headerBytes >= llvm::support::endian::read64le(bytes.data());
}

class IdleWorkers {
public:
  std::unique_ptr<Process> take(const std::string &key) {
    const std::lock_guard lock(mutex_);
    workers_.remove_if([](const Idle &idle) { return idle.process->hasEnded(); });
    const auto found = std::ranges::find(workers_, key, &Idle::key);
    if (found == workers_.end())
      return nullptr;
    std::unique_ptr<Process> process = std::move(found->process);
    workers_.erase(found);
    return process;
  }

  void put(const std::string &key, std::unique_ptr<Process> process) {
    const std::lock_guard lock(mutex_);
    workers_.push_front({key, std::move(process), Clock::now() + longestIdleWait});
    if (workers_.size() > mostIdleWorkers)
      workers_.pop_back();
  }

private:
  struct Idle {
    std::string key;
    std::unique_ptr<Process> process;
    Clock::time_point expiry;
  };

  void expire(const std::stop_token &stop) {
    std::condition_variable_any never;
    std::unique_lock lock(mutex_);
    while (!never.wait_for(lock, stop, longestIdleWait / 4, [&] { return stop.stop_requested(); }))
      workers_.remove_if([](const Idle &idle) { return idle.expiry < Clock::now(); });
  }

  std::mutex mutex_;
  std::list<Idle> workers_;
  std::jthread expiring_{[this](const std::stop_token &stop) { expire(stop); }};
};

IdleWorkers &idleWorkers() {
  static IdleWorkers workers;
  return workers;
}

/// Exits when heatlens has closed the socket.
std::string receive(size_t size) {
  std::string bytes(size, '\0');
  for (size_t done = 0; done < size;) {
    const ssize_t received = ::recv(STDIN_FILENO, bytes.data() + done, size - done, MSG_WAITALL);
    if (received == 0 || (received < 0 && errno != EINTR))
      ::_exit(0);
    done += std::max<ssize_t>(0, received);
  }
  return bytes;
}

uint64_t peakBytes() {
  rusage usage = {};
  ::getrusage(RUSAGE_SELF, &usage);
  return uint64_t(usage.ru_maxrss) << 10;
}

} // namespace

WorkerReply askWorker(llvm::StringRef name, std::string job, const JobPlan &plan,
                      const Progress &progress) {
  const Clock::time_point asked = Clock::now();
  Scheduler::Turn turn(Scheduler::ofProcess(), plan.needs, progress);
  turn.wait();
  const Clock::time_point start = Clock::now();
  logAt(LogLevel::Debug, "{0} starts after {1}: {2}", name, duration((start - asked).count()),
        plan.description);

  std::unique_ptr<Process> worker =
      plan.workerKey.empty() ? nullptr : idleWorkers().take(plan.workerKey);
  if (!worker) {
    logAt(LogLevel::Debug, "starting a worker for {0}", name);
    // A worker with a key may go on to serve a job that the user waits for.
    const bool isGuess =
        progress.priority().tier == Priority::Tier::Speculative && plan.workerKey.empty();
    worker = std::make_unique<Process>(workerExecutable,
                                       std::vector<std::string>{"heatlens", workerFlag.str()}, -1,
                                       isGuess ? Process::Urgency::Low : Process::Urgency::Usual);
  }
  const std::string bytes =
      worker->exchange(withHeader(Request{name.str(), std::move(job)}), isWhole, turn, progress);
  if (!isWhole(bytes))
    throw Error("the worker process ended without an answer");
  auto reply = unpacked<WorkerReply>(llvm::StringRef(bytes).drop_front(headerBytes));
  logAt(LogLevel::Info, "{0} {1} {2}: {3}", name, reply.hasFailed ? "failed after" : "took",
        duration((Clock::now() - start).count()), plan.description);

  if (!plan.workerKey.empty() && !reply.hasFailed && !reply.isWorn)
    idleWorkers().put(plan.workerKey, std::move(worker));
  return reply;
}

void serveJobs(JobRunner run) {
  constexpr uint64_t mostGrowth = 512 << 20;
  std::optional<uint64_t> firstPeak;
  while (true) {
    const uint64_t size = llvm::support::endian::read64le(receive(headerBytes).data());
    const auto request = unpacked<Request>(receive(size));
    WorkerReply reply;
    try {
      reply.bytes = run(request.name, request.job, reply.trace);
    } catch (const std::exception &error) {
      reply = {true, error.what()};
    }
    firstPeak = firstPeak.value_or(peakBytes());
    reply.isWorn = peakBytes() > *firstPeak + mostGrowth;
    llvm::raw_fd_ostream(STDIN_FILENO, /*shouldClose=*/false) << withHeader(reply);
  }
}

void setWorkerExecutable(std::string path) { workerExecutable = std::move(path); }

} // namespace heatlens
