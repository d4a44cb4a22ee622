#include "queries/counting_runs.h"

#include "indexer/support/units.h"

namespace heatlens {
namespace {

const char *roleOf(Engine engine) {
  return engine == Engine::Builtin ? "heatlens's own engine"
         : engine == Engine::Bolt  ? "BOLT"
                                   : "Callgrind";
}

} // namespace

CountedRun CountingRuns::run() {
  // Shares of the time in the user's code.
  constexpr double mostUnremarked = 0.01;
  constexpr double mostUncounted = 0.03;
  constexpr double mostUncountedToKeep = 0.5;
  std::optional<CountedRun> counted;
  std::vector<std::string> refusals;
  for (const Engine engine : {Engine::Builtin, Engine::Bolt, Engine::Callgrind}) {
    if (request_.engine != Engine::None && request_.engine != engine)
      continue;
    std::string obstacle = obstacleTo(engine);
    try {
      if (obstacle.empty()) {
        announce(engine, llvm::join(refusals, " "));
        counted = runWith(engine);
      }
    } catch (const Error &error) {
      obstacle = llvm::StringRef(error.what()).rtrim(". \n").str();
    }
    if (obstacle.empty()) {
      // The program has failed by itself. Another engine would only run it once more.
      if (counted->ending.status != timedEnding_.status || engine == Engine::Callgrind)
        return *counted;
      const Uncounted uncounted(timed_, counted->counts);
      if (uncounted.functions > mostUnremarked)
        counted->counts.problems.push_back(Problem::warning(
            Problem::Code::FunctionsUncounted, uncounted.example, uncounted.functionsAsSampled));
      if (uncounted.functions < mostUncounted)
        return *counted;
      obstacle = text("it has no counts for {0} of your time, as in {1}",
                      percent(uncounted.functionsAsSampled), uncounted.example);
      if (uncounted.functionsAsSampled > mostUncountedToKeep)
        counted.reset();
    }
    refusals.push_back(text("For {0}: {1}.", roleOf(engine), obstacle));
  }
  if (!counted)
    throw Error(llvm::join(refusals, " "));
  return *counted;
}

std::string CountingRuns::obstacleTo(Engine engine) const {
  if (std::string obstacle = input_.obstacle(); !obstacle.empty() || engine == Engine::Builtin)
    return obstacle;
  return engine == Engine::Bolt ? obstacleToBolt(request_.subject.command, timed_.recording())
                                : obstacleToCallgrind();
}

CountedRun CountingRuns::runOnce(Engine engine, Counters counters) const {
  const std::vector<std::string> &command = request_.subject.command;
  if (engine == Engine::Builtin)
    return countInMemory(command, timed_.recording(), input_, counters);
  if (engine == Engine::Bolt)
    return countWithBolt(command, input_, counters, inquiry_.progress);
  return countWithCallgrind(command, input_, inquiry_.progress);
}

CountedRun CountingRuns::runWith(Engine engine) const {
  const bool sharesCounters =
      engine == Engine::Bolt && timed_.recording().threads.size() > timed_.recording().runs;
  CountedRun first = runOnce(engine, sharesCounters ? Counters::Atomic : Counters::Plain);
  const WorkEvidence evidence = WorkEvidence::of(timed_, first, tracedRun_);
  if (engine == Engine::Callgrind || first.ending.status != timedEnding_.status ||
      !needsRecount(evidence))
    return first;
  inquiry_.notify(Problem::note(Problem::Code::Recounting));
  // Counters can hide behind a loop's waits. Those of another speed change only a clock's counts.
  const Counters counters = sharesCounters              ? Counters::PlainOnOneCore
                            : mayGoByTheClock(evidence) ? Counters::Atomic
                                                        : Counters::Plain;
  first.recount = instructionsIn(runOnce(engine, counters).counts) /
                  std::max(1.0, instructionsIn(first.counts));
  return first;
}

void CountingRuns::announce(Engine engine, const std::string &advice) const {
  constexpr double startNanoseconds = 1e9;
  const double cost = engine == Engine::Callgrind ? 40 : 3;
  const double once = double(timed_.info().totalSamples) / timed_.recording().runs;
  inquiry_.notify(
      Problem::note(Problem::Code::CountingRun, advice, engine, cost * once + startNanoseconds));
}

} // namespace heatlens
