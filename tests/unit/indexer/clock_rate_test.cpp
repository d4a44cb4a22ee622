#include "indexer/measurements/clock_rate.h"

#include <catch2/catch.hpp>

using namespace heatlens;

TEST_CASE("a time is moved neither by disturbed tries nor by a clock that lost some") {
  std::vector<double> times(70, 220.0);
  times.insert(times.end(), 27, 160.0);
  times.insert(times.end(), {110.0, 125.0, 0.0});
  CHECK(undisturbedTime(times) == 160.0);
  CHECK(undisturbedTime({160.0}) == 160.0);
}
