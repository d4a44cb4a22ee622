#include "rpc/framing.h"

#include <catch2/catch.hpp>

using namespace heatlens;

TEST_CASE("lines are the same however the bytes are cut") {
  const llvm::StringRef stream = "one\n\n \r\ntwo\r\nthree\nunfinished";
  for (size_t size = 1; size <= stream.size(); ++size) {
    LineSplitter splitter;
    std::vector<std::string> lines;
    for (size_t at = 0; at < stream.size(); at += size)
      splitter.feed(
          stream.substr(at, size), [&](llvm::StringRef line) { lines.push_back(line.str()); },
          [](llvm::StringRef) { FAIL(); });
    CHECK(lines == std::vector<std::string>{"one", "two\r", "three"});
  }
}
