#include "runner/racing/race.h"

#include "indexer/support/files.h"
#include "indexer/support/statistics.h"
#include "runner/racing/rounds.h"
#include "runner/racing/watched_run.h"

#include <sched.h>

namespace heatlens {
namespace {

using Seconds = std::chrono::duration<double>;
using namespace std::chrono_literals;

unsigned lastCore() {
  cpu_set_t cores;
  ::sched_getaffinity(0, sizeof cores, &cores);
  unsigned core = CPU_SETSIZE - 1;
  while (core > 0 && !CPU_ISSET(core, &cores))
    --core;
  return core;
}

class Race {
public:
  Race(const RaceRequest &request, Input &input, const Progress &progress)
      : request_(request), input_(input), rounds_(request, progress),
        paths_{findProgram(request.programs[0]), findProgram(request.programs[1])} {}

  RaceResult run() {
    result_.mode = request_.mode == RaceMode::Turns ? RaceMode::Turns : RaceMode::Together;
    for (const size_t side : {0, 1})
      if (!Interruptions::haveCome())
        warmUp(side);
    while (!rounds_.isOver())
      runRound();
    rounds_.conclude(result_);
    return result_;
  }

private:
  std::vector<std::string> wordsOf(size_t side) const {
    const std::string &name = request_.racers[side].name;
    std::vector<std::string> words = {name.empty() ? request_.programs[side] : name};
    llvm::append_range(words, request_.arguments);
    return words;
  }

  Run::Setup prepare(size_t side) const {
    const Racer &racer = request_.racers[side];
    require(!racer.prepare || request_.mode == RaceMode::Turns, "what is swapped races in turns");
    if (racer.prepare)
      racer.prepare();
    return {.input = &input_, .output = Run::Output::Captured, .variables = racer.variables};
  }

  /// Each runs alone first, which fills the caches and shows how it behaves.
  void warmUp(size_t side) {
    const auto [ending, captured, habits] = runWatched(paths_[side], wordsOf(side), prepare(side));
    if (Interruptions::haveCome())
      return;
    usualStatus_[side] = ending.status;
    files_[side] = habits.writtenFiles;
    result_.knowsAllFiles &= habits.isComplete;
    check(side, ending, captured);
    if (request_.mode == RaceMode::Auto && !habits.obstacle.empty()) {
      result_.mode = RaceMode::Turns;
      result_.reason = habits.obstacle;
    }
    firstOutputs_[side] = outputsOf(ending, captured, files_[side]);
    result_.outputs.add(side, firstOutputs_[side]);
  }

  void runRound() {
    const bool isTogether = result_.mode == RaceMode::Together;
    const size_t first = rounds_.firstSide();
    std::array<std::optional<Run>, 2> runs;
    const auto start = [&](size_t side) {
      Run::Setup setup = prepare(side);
      setup.core = isTogether ? std::optional(lastCore()) : std::nullopt;
      runs[side].emplace(paths_[side], wordsOf(side), setup);
    };
    std::array<double, 2> times = {};
    for (const size_t side : {first, 1 - first})
      if (isTogether)
        start(side);
    for (const size_t side : {first, 1 - first}) {
      const Stamps before = stampsOf(files_[side]);
      if (!isTogether)
        start(side);
      const Ending ending = rounds_.finish(*runs[side]);
      if (Interruptions::haveCome())
        return;
      check(side, ending, runs[side]->captured());
      compareOutputs(side, ending, runs[side]->captured(), before);
      times[side] = std::max(isTogether ? ending.cpuSeconds : ending.wallSeconds, 1e-6);
    }
    rounds_.add(times, times[1] / times[0]);
  }

  void check(size_t side, const Ending &ending, const Run::Captured &captured) {
    const bool hasChanged = ending.status != usualStatus_[side];
    if (ending.signal != 0 || hasChanged)
      fail("{0}: the program {1}{2}\n{3}", request_.programs[side], ending.description(),
           !hasChanged                          ? ""
           : result_.mode == RaceMode::Together ? " when both ran at once, and not alone; try "
                                                  "--mode turns"
                                                : ", unlike its first run",
           captured.lastErrors);
    if (const std::string obstacle = input_.obstacle(); !obstacle.empty())
      fail("{0}: the program is not run again, since {1}", request_.programs[side], obstacle);
    result_.status = std::max(result_.status, ending.status);
  }

  using Stamps = std::map<std::string, FileStamp>;
  static Stamps stampsOf(const std::set<std::string> &paths) {
    Stamps stamps;
    for (const std::string &path : paths)
      stamps[path] = FileStamp::of(path);
    return stamps;
  }

  void compareOutputs(size_t side, const Ending &ending, const Run::Captured &captured,
                      const Stamps &before) {
    // Two that run at once write over each other, so only their first runs' files are compared.
    if (result_.mode == RaceMode::Together) {
      Outputs outputs = outputsOf(ending, captured, {});
      outputs.insert(firstOutputs_[side].begin(), firstOutputs_[side].end());
      return result_.outputs.add(side, outputs);
    }
    // A file that this run left alone is not its output. It may name its files by the time.
    std::set<std::string> written;
    for (const auto &[path, stamp] : before)
      if (FileStamp::of(path) != stamp || isRecent(stamp, ending))
        written.insert(path);
    result_.outputs.add(side, outputsOf(ending, captured, written));
  }

  /// File times are coarse, so a quick run can write a file and leave its stamp as it was.
  static bool isRecent(const FileStamp &stamp, const Ending &ending) {
    constexpr Seconds coarsestTick = 50ms;
    const Seconds age = std::chrono::system_clock::now().time_since_epoch() -
                        std::chrono::nanoseconds(stamp.changedNanoseconds);
    return age < Seconds(ending.wallSeconds) + coarsestTick;
  }

  const RaceRequest &request_;
  Input &input_;
  Rounds rounds_;
  const std::array<std::string, 2> paths_;
  // What each program's first run showed.
  std::array<int, 2> usualStatus_ = {};
  std::array<std::set<std::string>, 2> files_;
  std::array<Outputs, 2> firstOutputs_;
  RaceResult result_;
};

} // namespace

RaceVerdict RaceVerdict::of(llvm::ArrayRef<double> ratios) {
  // Each look is a chance to stop on a fluke, and ten of them add up to 5%.
  constexpr double riskOfLook = 0.005;
  // Two copies of one file lie in other pages of memory, which no number of rounds evens out.
  constexpr double bias = 0.004;
  const Mean mean = meanOf(ratios);
  const double margin = std::hypot(
      marginFactor(double(ratios.size() - 1), riskOfLook) * std::sqrt(mean.variance), bias);
  return {std::exp(mean.value), std::exp(mean.value - margin),
          std::exp(std::min(mean.value + margin, 20.0))};
}

bool RaceVerdict::isSettled() const {
  constexpr double closeEnough = 0.01;
  return isClear() || (low >= 1 - closeEnough && high <= 1 + closeEnough);
}

bool RaceVerdict::isLookedAtAfter(size_t rounds) {
  size_t look = Rounds::firstLook;
  while (look < rounds)
    look += 2 * (look / 5);
  return look == rounds;
}

RaceResult race(const RaceRequest &request, Input &input, const Progress &progress) {
  return Race(request, input, progress).run();
}

} // namespace heatlens
