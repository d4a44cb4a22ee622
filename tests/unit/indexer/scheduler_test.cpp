#include "indexer/jobs/scheduler.h"

#include <catch2/catch.hpp>

#include <list>

using namespace heatlens;
using enum Priority::Tier;

namespace {

struct Work {
  Work(Scheduler &scheduler, Priority priority, Needs needs = {})
      : turn(scheduler, needs, progress) {
    progress.setPriority(priority);
  }

  Progress progress;
  Scheduler::Turn turn;
};

} // namespace

TEST_CASE("as much runs as there are cores, in the order of arrival") {
  Scheduler scheduler(2, 100);
  std::list<Work> work;
  for (int count = 0; count < 40; ++count)
    work.emplace_back(scheduler, Priority{Open});
  for (; !work.empty(); work.pop_front())
    for (auto [position, piece] : llvm::enumerate(work))
      REQUIRE(piece.turn.mayRun() == (position < 2));
}

TEST_CASE("what the user turns to overtakes running work, which then goes on") {
  Scheduler scheduler(1, 100);
  Work background(scheduler, {Speculative});
  REQUIRE(background.turn.mayRun());
  {
    Work visible(scheduler, {Asked});
    CHECK(visible.turn.mayRun());
    CHECK(!background.turn.mayRun());
  }
  CHECK(background.turn.mayRun());
}

TEST_CASE("a change of priority reorders the queue") {
  Scheduler scheduler(1, 100);
  Work first(scheduler, {Open, 2});
  Work second(scheduler, {Open, 1});
  second.progress.setPriority({Asked, 3});
  CHECK(!first.turn.mayRun());
  CHECK(second.turn.mayRun());
}

TEST_CASE("paused work is bounded, however often the user turns to something else") {
  Scheduler scheduler(2, 100);
  std::list<Work> work;
  unsigned started = 0;
  for (uint32_t recency = 0; recency < 40; ++recency)
    started += work.emplace_back(scheduler, Priority{Asked, recency}).turn.mayRun();
  CHECK(started == 5);
}

TEST_CASE("memory bounds the work, and what needs more than there is runs alone") {
  Scheduler scheduler(4, 100);
  std::optional<Work> huge(std::in_place, scheduler, Priority(), Needs{.bytes = 500});
  Work large(scheduler, {}, {.bytes = 60});
  Work larger(scheduler, {}, {.bytes = 70});
  CHECK(huge->turn.mayRun());
  CHECK(!large.turn.mayRun());
  huge.reset();
  CHECK(large.turn.mayRun());
  CHECK(!larger.turn.mayRun());
}

TEST_CASE("a download takes no core, and cancelled work stops waiting") {
  Scheduler scheduler(1, 100);
  Work download(scheduler, {}, {.usesCore = false});
  Work running(scheduler, {});
  Work waiting(scheduler, {});
  CHECK(download.turn.mayRun());
  CHECK(running.turn.mayRun());
  waiting.progress.cancel();
  CHECK_THROWS_AS(waiting.turn.wait(), Cancelled);
}
