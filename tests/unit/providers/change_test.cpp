#include "providers/comparing/change.h"

#include "tests/support/scratch.h"

#include <catch2/catch.hpp>

#include <random>

using namespace heatlens;

namespace {

constexpr uint64_t millisecond = 1'000'000;

/// A recording of one run, with a sample for each millisecond.
IndexPointer recordingOf(const Scratch &scratch, uint64_t milliseconds, const char *event) {
  std::string samples;
  for (uint64_t sample = 0; sample < milliseconds; ++sample)
    samples += text("app 1 1.{0}: {1} {2}:\n\t1000 work+0x1 (/missing/app)\n\n", 100000 + sample,
                    millisecond, event);
  return openProfile(scratch.write(text("{0}-{1}.txt", event, milliseconds), samples), Progress());
}

Cost costOf(uint64_t milliseconds) { return {.total = milliseconds * millisecond}; }

} // namespace

TEST_CASE("time is compared, and not shares") {
  const Scratch scratch;
  const IndexPointer base = recordingOf(scratch, 2000, "cpu-clock");
  const IndexPointer current = recordingOf(scratch, 1000, "cpu-clock");
  const ChangeJudge judge(*base, *current);

  const Change untouched = judge(costOf(800), costOf(800), Extent::Whole);
  CHECK(untouched.share == 2 * untouched.baseShare);
  CHECK(untouched.trend == Trend::Steady);

  const Change improved = judge(costOf(1200), costOf(200), Extent::Whole);
  CHECK(improved.trend == Trend::Faster);
  const auto [low, high] = improved.interval.value_or(std::pair(0.0, 0.0));
  CHECK((low < 1.0 / 6 && 1.0 / 6 < high && high < 1));

  CHECK(judge(costOf(0), costOf(300), Extent::Whole).trend == Trend::Slower);
  CHECK(judge(costOf(1), costOf(4), Extent::Part).trend == Trend::Steady);
}

TEST_CASE("sampling noise is seldom called a change") {
  const Scratch scratch;
  const IndexPointer recording = recordingOf(scratch, 1000, "cpu-clock");
  const ChangeJudge judge(*recording, *recording);
  std::mt19937 random(1);
  int falseAlarms = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::poisson_distribution<uint64_t> samples(1 + trial / 2.0);
    const Cost before = costOf(samples(random));
    const Cost after = costOf(samples(random));
    falseAlarms += judge(before, after, Extent::Part).trend != Trend::Steady;
  }
  CHECK(falseAlarms <= 2);
}

TEST_CASE("however large a difference is, other events give no verdict") {
  const Scratch scratch;
  const IndexPointer base = recordingOf(scratch, 1000, "cpu-clock");
  const IndexPointer current = recordingOf(scratch, 1000, "page-faults");
  const Change change = ChangeJudge(*base, *current)(costOf(900), costOf(10), Extent::Whole);
  CHECK(!change.hasVerdict);
  CHECK(!change.interval);
  CHECK(change.trend == Trend::Steady);
}
