#include "runner/trace/branch_tracer.h"

#include <llvm/Support/Errno.h>

#include <sys/prctl.h>
#include <sys/wait.h>

#include <thread>

namespace heatlens {
namespace {

using namespace std::chrono_literals;

// Samples start by time, so a trace of a fixed number of branches would favour slow code. One of a
// fixed duration does so only where the code is slower than its instructions suggest.
constexpr uint64_t traceDuration = 2500;
constexpr size_t leastBranches = 32;
constexpr size_t enoughTraces = 20'000;

[[noreturn]] void failToTrace(const std::string &subject, int error) {
  const std::string scope = readProcFile("/proc/sys/kernel/yama/ptrace_scope");
  fail("{0}: ptrace was refused: {1}. {2}Only your own processes can be traced, and none that is "
       "setuid or has a debugger. A container needs --cap-add SYS_PTRACE.",
       subject, llvm::sys::StrError(error),
       scope.empty() || scope.starts_with('0')
           ? ""
           : "Allow it with 'sudo sysctl kernel.yama.ptrace_scope=0'. ");
}

/// Finds a refusal before the user's program has run.
void tryTracingChild() {
  const Child trial("/bin/sleep", {"sleep", "10"}, {});
  Visit visit(trial.id(), trial.id(), Visit::Kinship::Child);
  if (visit.refusal() != 0)
    failToTrace("heatlens cannot trace its own children", visit.refusal());
  while (visit.poll() == Visit::State::Waiting)
    std::this_thread::yield();
}

} // namespace

BranchTracer::BranchTracer(const PerfRequest &request, StackSet &set, const Progress &progress)
    : request_(request), collector_(set, progress) {
  if (request.process != 0 && ::kill(request.process, 0) != 0)
    fail("cannot attach to process {0}: {1}", request.process, llvm::sys::StrError());
  if (request.process != 0)
    return;
  collector_.expect(findProgram(request.command.front()));
  tryTracingChild();
}

Ending BranchTracer::record() {
  Ending ending;
  if (const pid_t process = request_.process; process != 0) {
    const Clock::time_point start = Clock::now();
    follow(process, [&] {
      const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
      const bool hasEnded =
          threads_.size() == 1 && llvm::is_contained({'\0', 'Z'}, stateOf({process, process}));
      return Interruptions::hasCtrlC() || hasEnded || ::kill(process, 0) != 0 ||
             (request_.seconds > 0 && seconds > request_.seconds);
    });
  }
  for (unsigned run = 0; request_.process == 0 && run < request_.repeat && ending.status == 0;
       ++run) {
    Child child(findProgram(request_.command.front()), request_.command,
                {{-1, request_.reservesOutput ? STDERR_FILENO : -1, -1}});
    child_ = child.id();
    follow(child_, [&] {
      // While it is traced, a stop would pass for its end.
      const auto isChild = [&](const Visit &visit) { return visit.thread() == child_; };
      return llvm::none_of(visits_, isChild) && child.endsWithin(0ms);
    });
    ending = child.wait();
  }
  collector_.finish();
  return ending;
}

void BranchTracer::follow(pid_t root, llvm::function_ref<bool()> isOver) {
  // Children inherit this, so it is only set once the program runs.
  ::prctl(PR_SET_TIMERSLACK, 1000);
  nextListing_ = {};
  const auto goesOn = [&] { return !Interruptions::request() && !isOver(); };
  while (goesOn()) {
    const Clock::time_point start = Clock::now();
    startVisit(root);
    // A thread that is on a core stops within microseconds.
    for (serveVisits(); !visits_.empty() && Clock::now() < start + 200us; serveVisits())
      std::this_thread::yield();
    const Clock::time_point end = Clock::now();
    collector_.digest();
    if (collector_.size() >= enoughTraces) {
      collector_.thin();
      thinning_ *= 2;
    }
    // A pause can be seconds long, and must not outlast the program or the time that was asked for.
    for (const Clock::time_point next = end + nextPause(end - start);
         Clock::now() < next && goesOn(); serveVisits())
      std::this_thread::sleep_until(std::min(next, Clock::now() + (visits_.empty() ? 5ms : 100us)));
  }
  for (const Clock::time_point end = Clock::now() + 1s; !visits_.empty() && Clock::now() < end;
       serveVisits())
    std::this_thread::sleep_for(100us);
  ::prctl(PR_SET_TIMERSLACK, 0);
}

void BranchTracer::startVisit(pid_t root) {
  if (const Clock::time_point start = Clock::now(); start >= nextListing_) {
    threads_ = threadsUnder(root);
    // Orphans become heatlens's children. Its own workers are no part of the program.
    for (const ThreadId &id : child_ ? threadsUnder(::getpid()) : std::vector<ThreadId>())
      if (std::error_code error;
          !std::ranges::count(threads_, id.thread, &ThreadId::thread) &&
          !std::filesystem::equivalent(text("/proc/{0}/exe", id.process), "/proc/self/exe", error))
        threads_.push_back(id);
    nextListing_ = start + 20 * (Clock::now() - start);
  }
  constexpr size_t mostWaiting = 32;
  for (size_t tried = 0; tried < threads_.size() && visits_.size() < mostWaiting; ++tried) {
    const ThreadId id = threads_[++nextThread_ % threads_.size()];
    if (stateOf(id) != 'R' || std::ranges::count(visits_, id.thread, &Visit::thread))
      continue;
    using enum Visit::Kinship;
    const Visit::Kinship kinship = child_ == 0            ? Attached
                                   : id.process == child_ ? Child
                                                          : Descendant;
    const int refusal = visits_.emplace_back(id.process, id.thread, kinship).refusal();
    wasAllowed_ |= refusal == 0;
    // A thread that is just ending refuses too.
    if (refusal == EPERM && !wasAllowed_ && request_.process != 0 && ++refusals_ > 10)
      failToTrace(text("process {0}", root), refusal);
    return;
  }
}

void BranchTracer::serveVisits() {
  visits_.remove_if([&](Visit &visit) {
    const Visit::State state = visit.poll();
    if (state == Visit::State::Stopped)
      takeSample(visit);
    return state != Visit::State::Waiting;
  });
}

void BranchTracer::takeSample(const Visit &visit) {
  collector_.digest();
  if (!ahead_.startAt(visit.thread()))
    return;
  ahead_.trace(traceDuration, leastBranches, random_() % leastBranches);
  collector_.capture(visit.process(), visit.thread(), ahead_);
}

// The pause does not depend on the last sample alone, since costly traces would then be rarer.
BranchTracer::Clock::duration BranchTracer::nextPause(Clock::duration held) {
  // Waking the thread and refilling its caches cost it time too.
  constexpr double unseenSeconds = 40e-6;
  constexpr double usualPause = 200e-6;
  const double seconds = std::chrono::duration<double>(held).count() + unseenSeconds;
  meanHeld_ += (seconds - meanHeld_) * (meanHeld_ == 0 ? 1 : 0.05);
  double pause =
      request_.frequency ? std::max(1.0 / request_.frequency - meanHeld_, 20e-6) : usualPause;
  // In some virtual machines a program runs slower for milliseconds after each stop.
  constexpr double recoverySeconds = 2e-3;
  if (request_.overhead > 0)
    pause = std::max(pause, (meanHeld_ + recoverySeconds) * 115 / request_.overhead);
  // A fixed pause could fall in step with the program.
  pause *= thinning_ * std::uniform_real_distribution(0.5, 1.5)(random_);
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(pause));
}

} // namespace heatlens
