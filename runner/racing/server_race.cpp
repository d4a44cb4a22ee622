#include "runner/racing/race.h"
#include "runner/racing/rounds.h"
#include "runner/racing/started_server.h"

#include <llvm/ADT/StringExtras.h>

#include <regex>

namespace heatlens {
namespace {

std::regex patternOf(const std::string &metric) try {
  std::regex pattern(metric);
  if (!metric.empty() && pattern.mark_count() == 0)
    fail("--metric '{0}' needs a group around the number, as in '([0-9.]+) requests'", metric);
  return pattern;
} catch (const std::regex_error &error) {
  fail("--metric '{0}' is no regular expression: {1}", metric, error.what());
}

class ServerRace {
public:
  ServerRace(const RaceRequest &request, Input &input, const Progress &progress)
      : request_(request), input_(input), rounds_(request, progress) {}

  RaceResult run() {
    result_.mode = RaceMode::Turns;
    result_.knowsAllFiles = false;
    for (const size_t side : {0, 1})
      serve(side);
    std::array<double, 2> rateSums = {};
    while (!rounds_.isOver()) {
      std::array<Served, 2> served;
      for (const size_t side : {rounds_.firstSide(), 1 - rounds_.firstSide()})
        served[side] = serve(side);
      if (Interruptions::haveCome())
        break;
      const auto [old, now] = served;
      rounds_.add({old.seconds, now.seconds},
                  request_.metric.empty() ? now.seconds / old.seconds : old.rate / now.rate);
      rateSums = {rateSums[0] + old.rate, rateSums[1] + now.rate};
    }
    rounds_.conclude(result_);
    if (!request_.metric.empty())
      result_.rates = {rateSums[0] / double(result_.rounds), rateSums[1] / double(result_.rounds)};
    return result_;
  }

private:
  struct Served {
    double seconds = 0;
    double rate = 0;
  };

  Served serve(size_t side) {
    if (Interruptions::haveCome())
      return {};
    std::vector<std::string> words = {request_.programs[side]};
    llvm::append_range(words, request_.arguments);
    StartedServer server(findProgram(words.front()), words, input_);
    server.waitUntilReady();
    if (Interruptions::haveCome())
      return {};

    Run load(findProgram("sh"), {"sh", "-c", request_.load},
             {.input = &input_, .output = Run::Output::Captured});
    const Ending ending = rounds_.finish(load);
    const Run::Captured captured = load.captured();
    if (Interruptions::haveCome())
      return {};
    if (ending.status != 0) {
      server.requireAlive("under the load");
      fail("{0}: the load {1}\n{2}", words.front(), ending.description(), captured.lastErrors);
    }
    if (!server.stop())
      result_.killed = words.front();
    result_.outputs.add(side, outputsOf(ending, captured, {}));
    return {ending.wallSeconds, request_.metric.empty() ? 0 : rateIn(captured)};
  }

  /// The last that the load printed.
  double rateIn(const Run::Captured &captured) const {
    // The matcher recurses for each character.
    constexpr size_t longestLine = 2000;
    const std::string printed = captured.lastErrors + "\n" + captured.lastOutput;
    llvm::SmallVector<llvm::StringRef> lines;
    llvm::SplitString(printed, lines, "\r\n");
    for (llvm::StringRef line : llvm::reverse(lines)) {
      line = line.take_front(longestLine);
      if (std::cmatch match; std::regex_search(line.begin(), line.end(), match, pattern_)) {
        std::string number = match[1];
        std::erase(number, ',');
        if (double rate = 0; llvm::to_float(number, rate) && rate > 0)
          return rate;
        fail("--metric '{0}' gives '{1}', which is no rate above 0", request_.metric, number);
      }
    }
    fail("--metric '{0}' matches no line of the load's output, which ends:\n{1}", request_.metric,
         llvm::join(llvm::ArrayRef(lines).take_back(3), "\n"));
  }

  const RaceRequest &request_;
  Input &input_;
  const std::regex pattern_ = patternOf(request_.metric);
  Rounds rounds_;
  RaceResult result_;
};

} // namespace

RaceResult raceServers(const RaceRequest &request, Input &input, const Progress &progress) {
  return ServerRace(request, input, progress).run();
}

} // namespace heatlens
