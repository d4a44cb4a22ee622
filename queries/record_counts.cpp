#include "queries/record_steps.h"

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
  Counting(Inquiry &inquiry, const RecordRequest &request, Input &input, const Ending &timedEnding)
      : inquiry_(inquiry), request_(request), timed_(inquiry.index()),
        command_(request.subject.command), input_(input), timedEnding_(timedEnding) {}

  /// Throws if no engine can count.
  CountedRun run() {
    constexpr double boltCost = 3;
    constexpr double callgrindCost = 40;
    std::optional<CountedRun> counted;
    std::string obstacle =
        request_.engine == Engine::Callgrind ? "" : obstacleToBolt(command_, timed_.recording());
    if (request_.engine != Engine::Callgrind && obstacle.empty()) {
      announce(Engine::Bolt, boltCost);
      obstacle = attempt([&] { counted = runBolt(); });
    }
    // The program has failed by itself. Another engine would only run it once more.
    if (counted && counted->ending.status != timedEnding_.status)
      return *counted;
    if (counted) {
      const Uncounted uncounted(timed_, counted->counts);
      if (uncounted.functions > 0.01) {
        obstacle = text("it has no counts for {0} of your time, as in {1}",
                        percent(uncounted.functions), uncounted.example);
        counted->counts.problems.push_back(Problem::warning(
            Problem::Code::BoltMissedFunctions, uncounted.example, uncounted.functions));
      }
      if (uncounted.functions < 0.03)
        return *counted;
    }

    std::string refusals = obstacle.empty() ? "" : "For BOLT, the fast engine: " + obstacle + ".";
    if (request_.engine != Engine::Bolt) {
      obstacle = input_.obstacle().empty() ? obstacleToCallgrind() : input_.obstacle();
      if (obstacle.empty()) {
        announce(Engine::Callgrind, callgrindCost, refusals);
        obstacle =
            attempt([&] { counted = countWithCallgrind(command_, input_, inquiry_.progress); });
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
      return countWithBolt(command_, input_, counters, inquiry_.progress);
    };
    const bool isParallel = timed_.recording().threads.size() > timed_.recording().runs;
    CountedRun first = runWith(isParallel ? Counters::Atomic : Counters::Plain);
    if (first.ending.status != timedEnding_.status ||
        !mayGoByTheClock(WorkEvidence::of(timed_, first)))
      return first;
    // Counters can hide behind a loop's waits. Those of another speed change only a clock's counts.
    inquiry_.notify(Problem::note(Problem::Code::ThirdRun));
    CountedRun second = runWith(isParallel ? Counters::PlainOnOneCore : Counters::Atomic);
    CountedRun &atomic = isParallel ? first : second;
    atomic.isSameAtAnySpeed = haveSameTotals(first.counts, second.counts);
    return atomic;
  }

  void announce(Engine engine, double cost, const std::string &advice = "") {
    constexpr double startNanoseconds = 1e9;
    const double once = double(timed_.info().totalSamples) / timed_.recording().runs;
    inquiry_.notify(
        Problem::note(Problem::Code::CountingRun, advice, engine, cost * once + startNanoseconds));
  }

  static std::string attempt(llvm::function_ref<void()> count) {
    try {
      count();
      return "";
    } catch (const Error &error) {
      return llvm::StringRef(error.what()).rtrim(". \n").str();
    }
  }

  Inquiry &inquiry_;
  const RecordRequest &request_;
  const ProfileIndex &timed_;
  const llvm::ArrayRef<std::string> command_;
  Input &input_;
  const Ending timedEnding_;
};

} // namespace

void addCounts(Inquiry &inquiry, const RecordRequest &request, const RecordingFile &file,
               Input &input, const Ending &ending, std::vector<double> clockRates) {
  const auto failWith = [&](const std::string &cause) {
    fail("{0} has the time, but no counts. {1}", request.output, cause);
  };
  if (ending.signal != 0 || Interruptions::haveCome())
    failWith(text("The program {0}, so it was not run again.",
                  ending.signal ? ending.description() : "was interrupted"));
  if (const std::string obstacle = input.obstacle(); !obstacle.empty())
    failWith(text("The program was not run again, since {0}.", obstacle));

  CountedRun counted;
  try {
    const Interruptions interruptions;
    counted = Counting(inquiry, request, input, ending).run();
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
  if (const std::optional<Problem> sign =
          signOfOtherWork(WorkEvidence::of(inquiry.index(), counted))) {
    counts.isOtherWork = true;
    counts.problems.push_back(Problem::warning(Problem::Code::OtherWork, *sign));
  }
  appendCounts(file.file().path(), request.output, counts);
  if (!file.isInPlace())
    fail("{0}: another program has moved or replaced it meanwhile. The counts went with the "
         "recording that they belong to",
         request.output);
  inquiry.project().useProfile(file.path());
}

} // namespace heatlens
