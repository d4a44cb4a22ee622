#include "providers/hotness/placement.h"

#include <catch2/catch.hpp>

using namespace heatlens;
using enum Placement::Kind;

namespace {

/// It starts at `line`, and has code at each of the offsets.
Site siteAt(uint32_t file, uint32_t line, std::initializer_list<uint32_t> offsets) {
  Site site = {{.name = "work", .file = file, .line = line}};
  for (const uint32_t offset : offsets)
    site.addSpot(offset, file, line + offset);
  return site;
}

struct Placing {
  const SourceMap map = {nullptr, nullptr};
  Placer placer = {ProfileInfo(), map, {}};
  const Site first = siteAt(0, 10, {1, 2, 5});
  const Site namesake = siteAt(1, 50, {1, 3});
};

} // namespace

TEST_CASE("a line has the largest count of its discriminators, and their copies add up") {
  Instance instance = {.samples = {{{1, 0}, 20}, {{1, 2}, 70}, {{2, 1}, 5}, {{2, 0x1001}, 6}}};
  const auto counts = countsByOffset(instance, ProfileInfo());
  REQUIRE(counts.size() == 2);
  CHECK(counts[0].count == 70);
  CHECK(counts[1].count == 11);
}

TEST_CASE_METHOD(Placing, "an offset is on its line, and line 0 is on none") {
  CHECK(placer.place({&first}, 2, 100).spots.front().line == 12);
  CHECK(placer.place({&first}, lineOffset(0, 10), 100).kind == NoLine);
  CHECK(!placer.isStale(first, /*isSuspect=*/true));
}

TEST_CASE_METHOD(Placing, "namesakes keep the offsets that only one of them has") {
  CHECK(placer.place({&first, &namesake}, 3).site == &namesake);
  CHECK(placer.place({&first, &namesake}, 1).kind == Ambiguous);
}

TEST_CASE_METHOD(Placing, "counts past the end make a function stale") {
  placer.place({&first}, 1, 100);
  CHECK(placer.place({&first}, 7, 100).kind == Outside);
  CHECK(placer.isStale(first, /*isSuspect=*/false));
}

TEST_CASE_METHOD(Placing, "one count on a line without code is stale only in a changed file") {
  placer.place({&first}, 1, 100);
  placer.place({&first}, 3, 100);
  CHECK(!placer.isStale(first, /*isSuspect=*/false));
  CHECK(placer.isStale(first, /*isSuspect=*/true));
}
