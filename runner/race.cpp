#include "runner/race.h"

#include "indexer/support/files.h"
#include "indexer/support/output_file.h"
#include "indexer/support/statistics.h"
#include "runner/child.h"
#include "runner/habits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MD5.h>

#include "indexer/support/error.h"
#include "runner/quiet_run.h"
#include <sched.h>
#include <unistd.h>

namespace heatlens {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using namespace std::chrono_literals;

constexpr size_t firstLook = 6;

unsigned lastCore() {
  cpu_set_t cores;
  ::sched_getaffinity(0, sizeof cores, &cores);
  unsigned core = CPU_SETSIZE - 1;
  while (core > 0 && !CPU_ISSET(core, &cores))
    --core;
  return core;
}

/// One run of one program.
struct Run : QuietRun {
  Run(const std::string &program, const RaceRequest &request, std::optional<unsigned> core)
      : QuietRun(findProgram(program), wordsFor(program, request), {.core = core}) {}

  static std::vector<std::string> wordsFor(const std::string &program, const RaceRequest &request) {
    std::vector<std::string> words = {program};
    llvm::append_range(words, request.arguments);
    return words;
  }
};

class Race {
public:
  Race(const RaceRequest &request, const Progress &progress)
      : request_(request), progress_(progress) {}

  RaceResult run() {
    for (const std::string &program : request_.programs)
      findProgram(program);
    result_.mode = request_.mode == RaceMode::Turns ? RaceMode::Turns : RaceMode::Together;
    size_t nextLook = firstLook;
    for (bool goesOn = warmUp(); goesOn && runRound();) {
      if (ratios_.size() == request_.rounds)
        break;
      if (ratios_.size() < nextLook || request_.rounds > 0)
        continue;
      nextLook += 2 * (nextLook / 5);
      judge();
      constexpr double closeEnough = 0.01;
      goesOn =
          !result_.isClear() && (result_.low < 1 - closeEnough || result_.high > 1 + closeEnough);
    }
    if (ratios_.size() < 2)
      fail("{0}: the race ended after {1:F1} s, before each program had run three times; allow "
           "more with --seconds",
           request_.programs[0], elapsed());
    judge();
    return result_;
  }

private:
  double elapsed() const { return Seconds(Clock::now() - start_).count(); }

  bool isOver() const {
    constexpr double usualSeconds = 30;
    const double limit = request_.seconds > 0 ? request_.seconds : usualSeconds;
    progress_.tell("Racing", std::min(1.0, elapsed() / limit));
    return Interruptions::request() || Interruptions::hasCtrlC() ||
           (elapsed() > limit && request_.rounds == 0 &&
            (request_.seconds > 0 || ratios_.size() >= firstLook));
  }

  /// Each runs alone, which fills the caches and shows how it behaves.
  bool warmUp() {
    for (const size_t side : {0, 1}) {
      Run run(request_.programs[side], request_, std::nullopt);
      Habits habits(run.child->id());
      while (!run.child->endsWithin(1ms) && !isOver())
        habits.look();
      habits.lookLast(FileStamp::of(run.output.temporaryPath()).size +
                      FileStamp::of(run.errors.temporaryPath()).size);
      if (!finish(side, run))
        return false;
      if (request_.mode == RaceMode::Auto && !habits.obstacle().empty()) {
        result_.mode = RaceMode::Turns;
        result_.reason = "it " + habits.obstacle();
      }
    }
    return true;
  }

  bool runRound() {
    const bool isTogether = result_.mode == RaceMode::Together;
    const size_t first = ratios_.size() % 2;
    std::array<std::optional<Run>, 2> runs;
    std::array<double, 2> times = {};
    for (const size_t side : {first, 1 - first})
      if (isTogether)
        runs[side].emplace(request_.programs[side], request_, lastCore());
    for (const size_t side : {first, 1 - first}) {
      if (!isTogether)
        runs[side].emplace(request_.programs[side], request_, std::nullopt);
      const std::optional<double> time = finish(side, *runs[side]);
      if (!time)
        return false;
      times[side] = std::max(*time, 1e-6);
    }
    ratios_.push_back(std::log(times[1] / times[0]));
    for (const size_t side : {0, 1})
      result_.times[side] += (times[side] - result_.times[side]) / double(ratios_.size());
    return true;
  }

  /// Returns its time, unless the race is over first.
  std::optional<double> finish(size_t side, Run &run) {
    while (!run.child->endsWithin(50ms))
      if (isOver())
        return std::nullopt;
    const double wall = Seconds(Clock::now() - run.start).count();
    const Ending ending = *run.child->ending();
    if (Interruptions::request() || Interruptions::hasCtrlC())
      return std::nullopt;
    const bool hasChanged = first_[side] && first_[side]->second != ending.status;
    if (ending.signal != 0 || hasChanged)
      fail("{0}: the program {1}{2}\n{3}", request_.programs[side], ending.description(),
           hasChanged && result_.mode == RaceMode::Together
               ? " when both ran at once, and not alone; try --mode turns"
               : "",
           run.lastErrors());
    const auto hash = llvm::sys::fs::md5_contents(run.output.temporaryPath());
    if (!hash)
      fail("{0}: cannot read its output: {1}", request_.programs[side], hash.getError().message());
    const Outcome outcome = {hash->words(), ending.status};
    first_[side] = first_[side].value_or(outcome);
    result_.hasSameOutput &= outcome == first_[0];
    result_.hasVaryingOutput |= side == 0 && outcome != first_[0];
    result_.status = std::max(result_.status, ending.status);
    if (isOver() && ratios_.size() >= 2)
      return std::nullopt;
    return result_.mode == RaceMode::Together ? ending.cpuSeconds : wall;
  }

  void judge() {
    // Each look is a chance to stop on a fluke, and ten of them add up to 5%.
    constexpr double riskOfLook = 0.005;
    // Two copies of one file lie in other pages of memory, which no number of rounds evens out.
    constexpr double bias = 0.004;
    const Mean mean = meanOf(ratios_);
    const double margin = std::hypot(
        marginFactor(double(ratios_.size() - 1), riskOfLook) * std::sqrt(mean.variance), bias);
    result_.rounds = ratios_.size();
    result_.ratio = std::exp(mean.value);
    result_.low = std::exp(mean.value - margin);
    result_.high = std::exp(std::min(mean.value + margin, 20.0));
  }

  /// The hash of the output, and the exit status.
  using Outcome = std::pair<std::pair<uint64_t, uint64_t>, int>;

  const RaceRequest &request_;
  const Progress &progress_;
  const Interruptions interruptions_;
  const Clock::time_point start_ = Clock::now();
  std::array<std::optional<Outcome>, 2> first_;
  /// The logarithm of each round's.
  std::vector<double> ratios_;
  RaceResult result_;
};

} // namespace

RaceResult race(const RaceRequest &request, const Progress &progress) {
  return Race(request, progress).run();
}

} // namespace heatlens
