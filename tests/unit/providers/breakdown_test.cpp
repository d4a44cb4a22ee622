#include "providers/loops/breakdown.h"

#include <catch2/catch.hpp>

#include <numeric>
#include <random>

using namespace heatlens;
using enum Cause;

namespace {

/// Stalls that add up and hide nothing.
TimeEvidence simulatedAs(double core, double branches, double near, double far, double measured) {
  TimeEvidence evidence = {.own = measured};
  evidence.simulated = {core,
                        core,
                        core + branches,
                        core + near,
                        core + far,
                        core + branches + near,
                        core + branches + far,
                        core + branches + near};
  return evidence;
}

} // namespace

TEST_CASE("a simulation that fits gives each cause its own cost") {
  const Breakdown parts = breakDown(simulatedAs(9, 27, 6, 6, 42));
  CHECK(parts.largest() == Branches);
  CHECK(42 * parts[Branches] == Approx(27));
  CHECK(42 * parts[Memory] == Approx(6));
  CHECK(parts[Unknown] == Approx(0).margin(1e-9));
  CHECK(parts.modelExcess == 0);
}

TEST_CASE("time beyond the simulation is memory's only where the samples lie at misses") {
  TimeEvidence evidence = simulatedAs(5, 0, 40, 400, 405);
  CHECK(breakDown(evidence).largest() == Unknown);
  evidence.seenOfFarMemory = 360;
  CHECK(breakDown(evidence)[Memory] == Approx(400.0 / 405).margin(0.01));
}

TEST_CASE("code with no misses is never said to wait for memory") {
  const Breakdown parts = breakDown(simulatedAs(5, 0, 0, 0, 100));
  CHECK(parts.largest() == Unknown);
  CHECK(parts[Memory] == 0);
}

TEST_CASE("a measurement that beats the model takes from the stalls, and says so") {
  const Breakdown parts = breakDown(simulatedAs(4, 12, 0, 0, 4));
  CHECK(parts.largest() == Core);
  CHECK(parts.modelExcess == Approx(4));
}

TEST_CASE("a stall that hides behind another is not counted twice") {
  TimeEvidence evidence = {.own = 100};
  evidence.simulated = {4, 4, 20, 100, 100, 100, 100, 100};
  const Breakdown parts = breakDown(evidence);
  CHECK(parts[Memory] == Approx(0.8));
  CHECK(parts[Branches] == 0);
  CHECK(parts.overlap == Approx(0.16));
}

TEST_CASE("without a simulation only the core's model explains anything") {
  const Breakdown parts = breakDown({.own = 50, .atomics = 30, .calls = 20, .modelledCore = 5});
  CHECK(parts.largest() == Unknown);
  CHECK(parts[Atomics] == Approx(0.3));
  CHECK(parts[Calls] == Approx(0.2));
}

TEST_CASE("the parts are never negative, and add up to the whole") {
  std::mt19937 random(1);
  const auto any = [&] { return random() % 4 ? double(random() % 100) : 0.0; };
  for (int round = 0; round < 2000; ++round) {
    TimeEvidence evidence = {any(), any(), any(), any()};
    std::ranges::generate(evidence.simulated.emplace(), any);
    evidence.seenOfFarMemory = any();
    const Breakdown parts = breakDown(evidence);
    REQUIRE(std::ranges::min(parts.shares) >= 0);
    REQUIRE(std::reduce(parts.shares.begin(), parts.shares.end()) == Approx(1));
  }
}
