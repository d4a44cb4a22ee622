#include "indexer/source/path_map.h"

#include "tests/support/scratch.h"

#include <catch2/catch.hpp>

using namespace heatlens;

namespace {

constexpr const char *md5OfEmptyFile = "d41d8cd98f00b204e9800998ecf8427e";

struct Checkout : Scratch {
  std::vector<std::string> match(const std::vector<SourceFile> &built) {
    std::vector<std::string> paths;
    for (const SourceFile &file : PathMap(root(), {}).match(local, built, problems))
      paths.push_back(file.path);
    return paths;
  }

  const std::string local = write("src/a.c", "");
  std::vector<Problem> problems;
};

} // namespace

TEST_CASE("the longest prefix of whole folders is mapped") {
  const PathMap paths("/here", {{"/build", "/here"}, {"/build/gen", "/made"}});
  CHECK(paths.remap("/build/a.c") == "/here/a.c");
  CHECK(paths.remap("/build/gen/a.c") == "/made/a.c");
  CHECK(paths.remap("/builder/a.c") == "/builder/a.c");
  CHECK(paths.normalize("/proc/self/cwd/src/../a.c") == "/here/a.c");
}

TEST_CASE_METHOD(Checkout, "a checksum outranks a longer path") {
  CHECK(match({{"/ci/src/a.c"}, {"/ci/lib/a.c", md5OfEmptyFile}}) ==
        std::vector<std::string>{"/ci/lib/a.c"});
  CHECK(problems.empty());
}

TEST_CASE_METHOD(Checkout, "a match by name alone is said to be one") {
  CHECK(match({{"/ci/src/a.c"}, {"/ci/lib/a.c"}}) == std::vector<std::string>{"/ci/src/a.c"});
  CHECK(problems.at(0).severity == Problem::Severity::Info);
}

TEST_CASE_METHOD(Checkout, "a tie matches nothing") {
  CHECK(match({{"/one/src/a.c"}, {"/two/src/a.c"}}).empty());
  CHECK(problems.at(0).severity == Problem::Severity::Warning);
}

TEST_CASE_METHOD(Checkout, "the path of a namesake is left to it") {
  write("lib/a.c", "other");
  CHECK(match({{"/ci/lib/a.c"}}).empty());
}
