#include "cli/record.h"

#include "indexer/counting/counts_trailer.h"
#include "indexer/measurements/clock_rate.h"
#include "indexer/support/units.h"
#include "runner/counting/same_work.h"
#include "runner/run/interruptions.h"

#include <llvm/TargetParser/Host.h>

namespace heatlens {
namespace {

/// The second run of `record --counts`: it picks the engine, and says what is going on.
class Counting {
public:
  Counting(Session &session, const RecordOptions &options, Input &input, const Ending &timedEnding)
      : session_(session), options_(options), timed_(session.index()),
        command_(options.subject.command), input_(input), timedEnding_(timedEnding) {}

  /// Throws if no engine can count.
  CountedRun run() {
    constexpr double boltCost = 3;
    constexpr double callgrindCost = 40;
    std::optional<CountedRun> counted;
    std::string obstacle =
        options_.engine == "callgrind" ? "" : obstacleToBolt(command_, timed_.recording());
    if (options_.engine != "callgrind" && obstacle.empty()) {
      announce("BOLT", boltCost);
      obstacle = attempt([&] { counted = runBolt(); });
    }
    // The program has failed by itself. Another engine would only run it once more.
    if (counted && counted->ending.status != timedEnding_.status)
      return *counted;
    if (counted) {
      const Uncounted uncounted(timed_, counted->counts);
      if (uncounted.functions > 0.01)
        obstacle = text("it has no counts for {0} of your time, as in {1}",
                        percent(uncounted.functions), uncounted.example);
      if (!obstacle.empty())
        counted->counts.problems.push_back({Problem::Severity::Warning,
                                            "BOLT did not count everything: " + obstacle + ".",
                                            "Record with --counts --engine callgrind."});
      if (uncounted.functions < 0.03)
        return *counted;
    }

    std::string refusals = obstacle.empty() ? "" : "For BOLT, the fast engine: " + obstacle + ".";
    if (options_.engine != "bolt") {
      obstacle = input_.obstacle().empty() ? obstacleToCallgrind() : input_.obstacle();
      if (obstacle.empty()) {
        announce("Callgrind", callgrindCost, refusals);
        obstacle =
            attempt([&] { counted = countWithCallgrind(command_, input_, session_.progress); });
      }
      refusals += (refusals.empty() ? "For Callgrind: " : " For Callgrind: ") + obstacle + ".";
    }
    if (!counted)
      throw Error(refusals);
    return *counted;
  }

private:
  CountedRun runBolt() {
    const auto runWith = [&](Counters counters) {
      return countWithBolt(command_, input_, counters, session_.progress);
    };
    const bool isParallel = timed_.recording().threads.size() > timed_.recording().runs;
    CountedRun first = runWith(isParallel ? Counters::Atomic : Counters::Plain);
    if (first.ending.status != timedEnding_.status || !mayGoByTheClock(timed_, first))
      return first;
    // Counters can hide behind a loop's waits. Those of another speed change only a clock's counts.
    session_.out.note("", "running it a third time, to see that it always does the same work.");
    CountedRun second = runWith(isParallel ? Counters::PlainOnOneCore : Counters::Atomic);
    CountedRun &atomic = isParallel ? first : second;
    atomic.isSameAtAnySpeed = haveSameTotals(first.counts, second.counts);
    return atomic;
  }

  void announce(const char *engine, double cost, const std::string &advice = "") {
    constexpr double startNanoseconds = 1e9;
    const double once = double(timed_.info().totalSamples) / timed_.recording().runs;
    session_.out.note(
        "", text("running it again to count, with {0}; that should take about {1}.{2}", engine,
                 duration(cost * once + startNanoseconds), advice.empty() ? "" : " " + advice));
  }

  static std::string attempt(llvm::function_ref<void()> count) {
    try {
      count();
      return "";
    } catch (const Error &error) {
      return llvm::StringRef(error.what()).rtrim(". \n").str();
    }
  }

  Session &session_;
  const RecordOptions &options_;
  const ProfileIndex &timed_;
  const llvm::ArrayRef<std::string> command_;
  Input &input_;
  const Ending timedEnding_;
};

} // namespace

void addCounts(Session &session, const RecordOptions &options, const RecordingFile &file,
               Input &input, const Ending &ending, std::vector<double> clockRates) {
  const auto failWith = [&](const std::string &cause) {
    fail("{0} has the time, but no counts. {1}", options.output, cause);
  };
  if (ending.signal != 0 || Interruptions::haveCome())
    failWith(text("The program {0}, so it was not run again.",
                  ending.signal ? ending.description() : "was interrupted"));
  if (const std::string obstacle = input.obstacle(); !obstacle.empty())
    failWith(text("The program was not run again, since {0}.", obstacle));

  CountedRun counted;
  try {
    const Interruptions interruptions;
    counted = Counting(session, options, input, ending).run();
  } catch (const Error &error) {
    failWith(error.what());
  } catch (const Cancelled &) {
    Interruptions::endIfAsked();
    failWith("Counting was interrupted.");
  }
  if (counted.ending.status != ending.status)
    failWith(text("The timed run {0}, but the counted run {1}, so it did different work. Check the "
                  "files that it writes.\n{2}",
                  ending.description(), counted.ending.description(), counted.lastErrors));

  ExactCounts &counts = counted.counts;
  const ClockRate clock = ClockRate::of(std::move(clockRates));
  counts.cpu = llvm::sys::getHostCPUName();
  counts.cyclesPerNanosecond = clock.cyclesPerNanosecond;
  counts.clockError = clock.error;
  if (const std::string sign = signOfOtherWork(session.index(), counted); !sign.empty()) {
    counts.isOtherWork = true;
    counts.problems.push_back(
        {Problem::Severity::Warning,
         text("The timed run and the counted run did different work: {0}. So no cycles are shown.",
              sign),
         "Give the program a fixed piece of work, with a fixed seed and its input in a file."});
  }
  appendCounts(file.file().path(), options.output, counts);
  if (!file.isInPlace())
    fail("{0}: another program has moved or replaced it meanwhile. The counts went with the "
         "recording that they belong to",
         options.output);
  session.project().useProfile(file.path());
}

} // namespace heatlens
