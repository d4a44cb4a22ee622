#include "present/problems.h"

#include <catch2/catch.hpp>

using namespace heatlens;
using Code = Problem::Code;

TEST_CASE("each code of a problem has words, also with its data missing") {
  for (const auto &[first, end] :
       {std::pair(Code::Quoted, Code::EndOfStored), std::pair(Code::UnknownKey, Code::End)})
    for (auto code = uint32_t(first); code < uint32_t(end); ++code) {
      INFO(code);
      const Problem cause = Problem::error(Code::Failure, "cause");
      const std::string message =
          explain(Problem::warning(Code(code), "a", "b", "c", "d", 1, 1, 1, cause)).message;
      CHECK((!message.empty() && message.find("a newer heatlens") == std::string::npos));
      CHECK_NOTHROW(explain({.code = Code(code)}));
    }
}
