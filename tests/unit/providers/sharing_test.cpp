#include "providers/data/sharing.h"

#include <catch2/catch.hpp>

using namespace heatlens;

namespace {

/// One thread's eight bytes, seen ten times from `start` on.
DataAccess accessOf(uint32_t thread, uint64_t address, bool stores, uint64_t start = 0,
                    uint64_t stride = 0) {
  DataAccess access = {.width = 8, .stores = stores, .cost = 100};
  for (uint64_t sample = 0; sample < 10; ++sample)
    access.touches.push_back({1, thread, start + sample, address + sample * stride});
  return access;
}

} // namespace

TEST_CASE("a writer and another thread on one line share it") {
  const std::vector<Sharing> apart =
      sharingAmong({accessOf(1, 0x1000, true), accessOf(2, 0x1038, false)});
  REQUIRE(apart.size() == 1);
  CHECK(apart.front().isFalse);
  CHECK(apart.front().cost == 200);
  CHECK(!sharingAmong({accessOf(1, 0x1000, true), accessOf(2, 0x1004, true)}).at(0).isFalse);
}

TEST_CASE("nothing is shared without a writer, a second thread, one line and one time") {
  CHECK(sharingAmong({accessOf(1, 0x1000, false), accessOf(2, 0x1008, false)}).empty());
  CHECK(sharingAmong({accessOf(1, 0x1000, true), accessOf(1, 0x1008, true)}).empty());
  CHECK(sharingAmong({accessOf(1, 0x1038, true), accessOf(2, 0x1040, true)}).empty());
  CHECK(sharingAmong({accessOf(1, 0x1000, true), accessOf(2, 0x1008, true, 100)}).empty());
  CHECK(sharingAmong({accessOf(1, 0x1000, true, 0, 64), accessOf(2, 0x1008, true, 0, 64)}).empty());
}
