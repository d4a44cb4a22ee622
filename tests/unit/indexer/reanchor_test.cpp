#include "indexer/source/reanchor.h"

#include "indexer/support/files.h"

#include <catch2/catch.hpp>

using namespace heatlens;

namespace {

const std::map<uint32_t, FunctionClues> clues = {
    {1, {"work", {{2, {{7, 15, 21}, {"parse"}}}, {3, {{3, 10, 17}, {"render"}}}}}}};
const std::string parsing = "  int value = parse(text);\n";
const std::string rendering = "  return render(value);\n";

} // namespace

TEST_CASE("lines that are where they were have not moved") {
  const std::string content = "int work(char *text) {\n" + parsing + rendering;
  const Reanchored result = reanchor(clues, content);
  CHECK(!result.hasMoved);
  CHECK(result.original == content);
}

TEST_CASE("lines are found again after insertions above and inside their function") {
  const Reanchored result =
      reanchor(clues, "// New.\n\nint work(char *text) {\n" + parsing + "  // New.\n" + rendering);
  CHECK(result.hasMoved);
  CHECK(result.original == "int work(char *text) {\n" + parsing + rendering);
}

TEST_CASE("the lines of a function that is gone match nothing") {
  const Reanchored result = reanchor(clues, "int other(char *text) {\n" + parsing + rendering);
  CHECK(!llvm::StringRef(result.original).contains("value"));
}
