#include "indexer/support/files.h"

#include <catch2/catch.hpp>

#include <random>

using namespace heatlens;

TEST_CASE("lines come back whatever ends them") {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<std::string> lines(1 + random() % 8);
    std::string content;
    for (std::string &line : lines) {
      content += line = std::string(random() % 3, 'x');
      // A bare CR and an LF after it would be one ending.
      const size_t choices = content.ends_with('\r') ? 2 : 3;
      if (&line != &lines.back())
        content += std::array{"\r", "\r\n", "\n"}[random() % choices];
    }
    const std::vector<llvm::StringRef> found = splitLines(content);
    CHECK(std::vector<std::string>(found.begin(), found.end()) == lines);
  }
}
