#include "runner/branches/branch_tracer.h"

#include "runner/run/inheritance.h"
#include "runner/tracing/machine.h"

namespace heatlens {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

// Stops come by time, so slow code gets more than its executions warrant. Each trace therefore
// covers the same number of cycles, as a model of this machine counts them with its misses.
constexpr float cyclesInTrace = 1500;
/// Threads stop at slow instructions, so a trace starts a random while later, up to this.
constexpr float longestLeadIn = 1500;
/// A shorter trace is mostly lost at its ends.
constexpr size_t leastBranches = 32;
/// For code with hardly a branch.
constexpr size_t mostSteps = 100'000;
constexpr size_t enoughTraces = 20'000;

} // namespace

BranchTracer::BranchTracer(Subject subject, SamplingOptions options, MappedFiles &files,
                           StackSet &set)
    : subject_(std::move(subject)), options_(std::move(options)),
      clock_(chooseStopClock(subject_, refusalOfEvents(), options_.mayInterrupt)), files_(files),
      collector_(files, set) {}

Observed BranchTracer::record(const Circumstances &circumstances) {
  inheritance::allowManyOpenFiles();
  if (!subject_.isAttached())
    files_.expect(findProgram(subject_.command.front()));
  Stops stops(clock_, subject_.isAttached(), *this);
  Observed observed = observe(subject_, circumstances, stops);
  collector_.finish();
  return observed;
}

// It does not depend on the last sample alone, since costly traces would then be rarer.
std::chrono::nanoseconds BranchTracer::interval() {
  constexpr Seconds usualInterval = 200us;
  // In some virtual machines a program runs slower for milliseconds after each stop.
  constexpr Seconds recovery = 2ms;
  constexpr double margin = 1.15;
  Seconds interval = options_.frequency ? Seconds(1.0 / options_.frequency) : usualInterval;
  if (options_.overhead > 0 && meanHeld_ > 0s)
    interval = std::max(interval, (meanHeld_ + recovery) * margin * 100 / options_.overhead);
  interval = std::max<Seconds>(interval, resolutionOf(clock_));
  return std::chrono::duration_cast<std::chrono::nanoseconds>(interval * thinning_);
}

std::vector<TakenBranch> BranchTracer::trace() {
  const float leadIn = std::uniform_real_distribution(0.0F, longestLeadIn)(random_);
  std::vector<TakenBranch> branches;
  size_t inLeadIn = 0;
  size_t steps = 0;
  float elapsed = 0;
  float start = 0;
  core_.startTrace();
  ahead_.follow([&](const Step &step) {
    elapsed += core_.take(step).cycles.in[AllWithLikelyMemory];
    if (!step.isTaken())
      return ++steps < mostSteps;
    branches.push_back({step.address, step.next});
    if (start <= leadIn) {
      start = elapsed;
      inLeadIn = branches.size() - 1;
    }
    return elapsed < start + cyclesInTrace || branches.size() < inLeadIn + leastBranches;
  });
  // One that had to be longer is kept less often.
  if (std::uniform_real_distribution(0.0F, elapsed - start)(random_) > cyclesInTrace)
    return {};
  const size_t spare = branches.size() - std::min(branches.size(), leastBranches);
  branches.erase(branches.begin(), branches.begin() + std::min(inLeadIn, spare));
  return branches;
}

void BranchTracer::onStop(ThreadId id, std::chrono::nanoseconds) {
  const auto start = std::chrono::steady_clock::now();
  // Time in the kernel would make the code after each system call look hot.
  const std::optional<ThreadRegisters> registers = ThreadRegisters::of(id.thread);
  if (!registers || registers->isInCall() || !ahead_.startAt(id.thread))
    return;
  collector_.capture(id, trace(), ahead_);
  if (collector_.size() >= enoughTraces) {
    collector_.thin();
    thinning_ *= 2;
  }
  // Stopping the thread, waking it and refilling its caches cost it time too.
  constexpr Seconds unseen = 40us;
  const Seconds held = std::chrono::steady_clock::now() - start + unseen;
  meanHeld_ += (held - meanHeld_) * (meanHeld_ == 0s ? 1 : 0.05);
}

} // namespace heatlens
