#include "runner/racing/race.h"

#include <catch2/catch.hpp>

#include <random>

using namespace heatlens;

namespace {

/// Follows the race's rule for stopping, with rounds that are 3% apart.
RaceVerdict simulated(double ratio, std::mt19937 &random) {
  constexpr size_t mostRounds = 100;
  std::normal_distribution noise(std::log(ratio), 0.03);
  std::vector<double> rounds;
  do
    rounds.push_back(noise(random));
  while (rounds.size() < mostRounds &&
         !(RaceVerdict::isLookedAtAfter(rounds.size()) && RaceVerdict::of(rounds).isSettled()));
  return RaceVerdict::of(rounds);
}

} // namespace

TEST_CASE("a race that stops when it likes what it sees still errs less than once in twenty") {
  std::mt19937 random(1);
  int falseAlarms = 0;
  int misses = 0;
  for (int trial = 0; trial < 400; ++trial) {
    falseAlarms += simulated(1, random).isClear();
    misses += simulated(1.05, random).low <= 1;
  }
  CHECK(falseAlarms < 20);
  CHECK(misses == 0);
}

TEST_CASE("two uneven rounds give no interval") {
  CHECK(!RaceVerdict::of({0.0, 0.2}).hasInterval());
  CHECK(RaceVerdict::of({0.0, 0.02, 0.01, -0.01, 0.0, 0.01}).hasInterval());
}

TEST_CASE("a part of the output that varies by itself is not held against the new program") {
  using enum OutputComparison::Verdict;
  const OutputPart log = {OutputPart::Kind::File, "log"};
  const OutputPart result = {OutputPart::Kind::File, "result"};
  const OutputPart printed = {};
  OutputComparison comparison;
  comparison.add(0, {{printed, "a"}, {log, "1"}, {result, "x"}});
  comparison.add(1, {{printed, "a"}, {log, "2"}});
  comparison.add(0, {{printed, "a"}, {log, "3"}, {result, "x"}});
  CHECK(comparison.partsThat(Same) == std::vector{printed});
  CHECK(comparison.partsThat(Varies) == std::vector{log});
  CHECK(comparison.partsThat(Differs) == std::vector{result});
}
