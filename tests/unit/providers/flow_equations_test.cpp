#include "providers/tuning/flow_equations.h"

#include <catch2/catch.hpp>

namespace heatlens {

TEST_CASE("The counts of blocks follow from those around them") {
  FlowEquations equations;
  // A loop around a diamond.
  const auto first = equations.addGraph({{1}, {2, 3}, {4}, {4}, {1, 5}, {}});
  equations.set(first, 2);
  equations.set(first + 1, 100);
  equations.set(first + 2, 30);
  CHECK(equations.solve(first, 6) == std::vector<double>{2, 100, 30, 70, 100, 2});
}

TEST_CASE("What does not follow is spread evenly") {
  FlowEquations equations;
  const auto first = equations.addGraph({{1, 2}, {3}, {3}, {}});
  equations.set(first, 10);
  CHECK(equations.solve(first, 4) == std::vector<double>{10, 5, 5, 10});
}

} // namespace heatlens
