#include "rpc/parse_message.h"

#include <catch2/catch.hpp>

using namespace heatlens;

TEST_CASE("a message reads as nlohmann's parser reads it") {
  const char *body = R"({"a":[0,-1,1.5,18446744073709551615,true,null],"b":{"c":"\u00e9\n\\"}})";
  CHECK(parseMessage(body).dump() == Json::parse(body).dump());
  CHECK(parseMessage("7").is_number_unsigned());
}

TEST_CASE("only brackets outside strings nest") {
  const std::string deep =
      std::string(mostMessageNesting, '[') + std::string(mostMessageNesting, ']');
  CHECK(parseMessage(deep).is_array());
  CHECK(parseMessage(R"(["\")" + deep + R"("])").size() == 1);
  CHECK_THROWS_WITH(parseMessage(R"(["\\",)" + deep + "]"), Catch::Contains("nests deeper"));
}
