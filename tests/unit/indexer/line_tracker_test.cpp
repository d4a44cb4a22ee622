#include "indexer/source/line_tracker.h"

#include <catch2/catch.hpp>

#include <random>

using namespace heatlens;

TEST_CASE("A changed line has no counterpart, and the lines around it keep theirs") {
  LineTracker lines(keysOfLines("a\nb\nc\nd"), keysOfLines("new\na\nB\n  c\nd"));
  CHECK(lines.currentOf(1) == 2);
  CHECK(lines.currentOf(2) == std::nullopt);
  CHECK(lines.replacementOf(2) == 3);
  CHECK(lines.currentOf(3) == 4);
  CHECK(lines.originalOf(1) == std::nullopt);
}

TEST_CASE("Undoing an edit brings the line back") {
  LineTracker lines(keysOfLines("a\nb\nc"), keysOfLines("a\nb\nc"));
  lines.replace(2, 1, keysOfLines("x"));
  CHECK(lines.currentOf(2) == std::nullopt);
  lines.replace(2, 1, keysOfLines("b"));
  CHECK(lines.currentOf(2) == 2);
}

TEST_CASE("Random edits never move a line onto another") {
  std::mt19937 random(GENERATE(range(0, 200)));
  // Few different texts, so that many lines read alike.
  std::vector<LineKey> original(60);
  std::ranges::generate(original, [&] { return random() % 8; });
  std::vector<uint32_t> truth(original.size());
  std::iota(truth.begin(), truth.end(), 1);
  LineTracker lines(original, original);
  LineKey fresh = 1000;
  for (int edit = 0; edit < 20; ++edit) {
    const size_t first = random() % (truth.size() + 1);
    const size_t removed = std::min<size_t>(random() % 3, truth.size() - first);
    std::vector<LineKey> inserted(random() % 3);
    std::ranges::generate(inserted, [&] { return fresh++; });
    truth.insert(truth.erase(truth.begin() + first, truth.begin() + first + removed),
                 inserted.size(), 0);
    lines.replace(first + 1, removed, inserted);
    for (uint32_t line = 1; line <= truth.size(); ++line)
      REQUIRE(lines.originalOf(line).value_or(0) == truth[line - 1]);
  }
}
