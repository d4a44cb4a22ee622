#include "runner/counting/same_work.h"

#include <catch2/catch.hpp>

using namespace heatlens;
using enum Problem::Code;

namespace {

/// After a change to a second of work that Callgrind counted.
std::optional<Problem::Code> signAfter(llvm::function_ref<void(WorkEvidence &)> change) {
  WorkEvidence evidence = {.timedRun = 1e9,
                           .countedRun = 30e9,
                           .engine = Engine::Callgrind,
                           .instructions = 5e9,
                           .jumps = 5e8};
  change(evidence);
  const std::optional<Problem> sign = signOfOtherWork(evidence);
  return sign ? std::optional(sign->code) : std::nullopt;
}

} // namespace

TEST_CASE("each sign of other work is named") {
  CHECK(signAfter([](auto &work) { work.neverRan = 0.3; }) == RanOtherCode);
  CHECK(signAfter([](auto &work) { work.instructions = 1e11; }) == RanTooManyInstructions);
  CHECK(signAfter([](auto &work) { work.countedRun = 1e9; }) == WentByTheClock);
  CHECK(signAfter([](auto &work) { work.recount = 1.3; }) == CountsVary);
  CHECK(signAfter([](auto &work) { work.tracedRun = 0.3e9; }) == TimesVary);
}

TEST_CASE("times that differ a little are settled by counting again") {
  WorkEvidence evidence = {.timedRun = 1e9, .countedRun = 3e9, .tracedRun = 1.1e9};
  CHECK(!needsRecount(evidence));
  evidence.tracedRun = 1.5e9;
  CHECK(needsRecount(evidence));
  evidence.recount = 1;
  CHECK(!signOfOtherWork(evidence));
}

TEST_CASE("times that differ a lot are only settled by a later run where two counts agree") {
  WorkEvidence evidence = {.timedRun = 1e9, .countedRun = 3e9, .tracedRun = 0.2e9};
  CHECK(!needsRetiming(evidence));
  evidence.recount = 1.3;
  CHECK(!needsRetiming(evidence));
  evidence.recount = 1;
  CHECK(needsRetiming(evidence));
  CHECK(repeatsTimedRun(evidence, 0.9e9));
  CHECK(!repeatsTimedRun(evidence, 0.6e9));
  CHECK(!repeatsTimedRun(evidence, 1.5e9));
}

TEST_CASE("a program with the same counts at any speed does not go by the clock") {
  CHECK(signAfter([](auto &work) {
          work.countedRun = 0.3e9;
          work.recount = 1;
        }) == TimesVary);
}

TEST_CASE("a short run is counted again even if its times agree") {
  CHECK(needsRecount({.timedRun = 0.2e9, .countedRun = 0.6e9, .tracedRun = 0.2e9}));
}

TEST_CASE("a counted run that is no slower can still have done the same work") {
  SECTION("with the same counts at another speed") {
    CHECK(!signAfter([](auto &work) {
      work.countedRun = 1e9;
      work.recount = 1;
    }));
  }
  SECTION("with too few jumps for BOLT's counters to cost anything") {
    CHECK(!signAfter([](auto &work) {
      work = {.timedRun = 1e9, .countedRun = 1e9, .engine = Engine::Bolt, .jumps = 1e6};
    }));
  }
  SECTION("if it is too short to tell") {
    CHECK(!signAfter([](auto &work) { work = {.timedRun = 1e7, .countedRun = 1e7}; }));
  }
}

TEST_CASE("a few samples beside the counted code are no sign") {
  CHECK(!signAfter([](auto &work) { work.neverRan = 0.02; }));
}
