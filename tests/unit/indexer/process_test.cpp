#include "indexer/jobs/process.h"

#include <catch2/catch.hpp>

namespace heatlens {

TEST_CASE("a program that fails is quoted by its error, and not by a warning before it") {
  const auto failAfter = [](const std::string &messages) {
    runProgram({"sh", "-c", "printf %s \"$0\" >&2; exit 1", messages}, Progress());
  };
  CHECK_THROWS_WITH(failAfter("A-WARNING: odd\n  a detail\nA-ERROR: the cause\n"),
                    "A-ERROR: the cause");
  CHECK_THROWS_WITH(failAfter("the cause\nerror: what follows\n"), "the cause");
  CHECK_THROWS_WITH(failAfter("warning: the only word\n"), "warning: the only word");
}

} // namespace heatlens
