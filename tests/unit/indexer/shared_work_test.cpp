#include "indexer/jobs/shared_work.h"

#include "indexer/support/error.h"

#include <catch2/catch.hpp>

#include <future>
#include <thread>

using namespace heatlens;

TEST_CASE("equal work is done once, at the priority of the most urgent, until all give up") {
  SharedWork shared;
  Progress idle;
  idle.setPriority({Priority::Tier::Speculative});
  const Progress urgent;
  std::future<SharedWork::Result> joined;
  const SharedWork::Result result = shared.run("key", idle, [&](const Progress &both) {
    joined = std::async(std::launch::async, [&] {
      return shared.run("key", urgent, [](const Progress &) { return nullptr; });
    });
    while (both.priority() != urgent.priority())
      std::this_thread::yield();
    idle.cancel();
    CHECK(!both.cancelled());
    return std::make_shared<int>();
  });
  CHECK(joined.get() == result);
}

TEST_CASE("a lazy value is made once, and again only after a failure") {
  Lazy<int> lazy;
  const Progress progress;
  CHECK_THROWS_AS(lazy.get(progress, [](const Progress &) -> int { fail("not yet"); }), Error);
  CHECK(lazy.get(progress, [](const Progress &) { return 1; }) == 1);
  CHECK(lazy.get(progress, [](const Progress &) { return 2; }) == 1);
}
