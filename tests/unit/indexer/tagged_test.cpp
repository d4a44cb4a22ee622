#include "indexer/support/tagged.h"

#include <catch2/catch.hpp>

using namespace heatlens;

namespace {

struct OldPart {
  std::string name;
};
struct Old {
  uint64_t count = 0;
  std::vector<OldPart> parts;
};

struct NewPart {
  std::string name;
  double share = 0.5;
};
struct New {
  uint64_t count = 0;
  std::vector<NewPart> parts;
  std::string added = "default";
};

} // namespace

TEST_CASE("a stored struct is a protocol buffer whose tags are its positions") {
  CHECK(tagged::encode(Old{150, {{"a"}}}) == "\x08\x96\x01\x12\x03\x0a\x01\x61");
}

TEST_CASE("a struct that has gained fields reads old bytes, and the reverse") {
  const auto grown = tagged::decode<New>(tagged::encode(Old{7, {{"a"}, {""}}}));
  REQUIRE(grown.parts.size() == 2);
  CHECK((grown.count == 7 && grown.parts[0].name == "a"));
  CHECK((grown.parts[1].share == 0.5 && grown.added == "default"));

  const auto shrunk = tagged::decode<Old>(tagged::encode(New{7, {{"a", 0.25}}, "more"}));
  CHECK((shrunk.count == 7 && shrunk.parts.at(0).name == "a"));
}

TEST_CASE("damaged bytes are an error") {
  CHECK_THROWS_AS(tagged::decode<Old>("\x12\x05\x0a"), Error);
  CHECK_THROWS_AS(tagged::decode<Old>("\x0a\x01\x61"), Error);
}
