// Times two builds against each other. A shared machine's speed drifts by more than most changes
// are worth. Two programs that run at once on one core see the same drift, so a few rounds of their
// CPU times resolve a percent. Programs that would disturb each other run in turn, by wall time.
#pragma once

#include "indexer/support/progress.h"
#include "runner/racing/outputs.h"

namespace heatlens {

enum class RaceMode { Auto, Together, Turns };

/// What sets one side of a race apart, beyond its program.
struct Racer {
  /// The name that the program is told, if that is not its path.
  std::string name;
  /// As in Run::Setup.
  std::vector<std::string> variables;
  /// Called before each of its runs, if it is set. The two must then race in turns.
  std::function<void()> prepare;
};

struct RaceRequest {
  /// The old build, then the new one.
  std::array<std::string, 2> programs;
  std::vector<std::string> arguments;
  RaceMode mode = RaceMode::Auto;
  /// No round starts after this. 0 for half a minute, or as long as the first few rounds take.
  double seconds = 0;
  /// Exactly this many, however long they take, unless it is 0.
  size_t rounds = 0;
  /// For servers: the shell command that is timed.
  std::string load;
  /// A pattern for a rate that the load prints, to go by in place of its time. May be empty.
  std::string metric;
  std::array<Racer, 2> racers;
};

/// What the rounds so far say about the new time over the old.
struct RaceVerdict {
  double ratio = 1;
  /// It holds with 95%, although the race stopped when it liked what it saw.
  double low = 0;
  double high = 0;

  /// From the logarithm of each round's ratio. There are at least two.
  static RaceVerdict of(llvm::ArrayRef<double> ratios);
  bool isClear() const { return low > 1 || high < 1; }
  /// Whether the interval says anything. That of very few rounds can span orders of magnitude.
  bool hasInterval() const { return isClear() || high < 2 * low; }
  /// More rounds would not change the answer.
  bool isSettled() const;
  /// Whether the verdict is looked at after this many rounds.
  static bool isLookedAtAfter(size_t rounds);
};

struct RaceResult : RaceVerdict {
  /// Never Auto.
  RaceMode mode = RaceMode::Together;
  /// Why it was not Together, if that was not asked for: "it has several threads".
  std::string reason;
  size_t rounds = 0;
  /// The mean of each, in seconds.
  std::array<double, 2> times = {};
  OutputComparison outputs;
  /// False if a program may write more files than were compared.
  bool knowsAllFiles = true;
  /// The highest of any run.
  int status = 0;
  /// The mean of each, if the race went by a rate.
  std::optional<std::array<double, 2>> rates;
  /// A server that had to be killed, or "".
  std::string killed;
};

/// No run is ever ended half-way. Throws if a program crashes, or if the race ends before two
/// rounds have.
RaceResult race(const RaceRequest &request, Input &input, const Progress &progress);
/// The same for a request with a load. Each run of that gets a server of its own.
RaceResult raceServers(const RaceRequest &request, Input &input, const Progress &progress);

} // namespace heatlens
