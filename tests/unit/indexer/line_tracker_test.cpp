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

TEST_CASE("A line that swaps places with its neighbour stays the same line") {
  LineTracker lines(keysOfLines("x\na\nx\nb\nc"), keysOfLines("x\na\nx\nb\nc"));
  lines.replace(3, 2, keysOfLines("b\nx"));
  CHECK(*lines.places() == std::vector<uint32_t>{1, 2, 4, 3, 5});
  CHECK(lines.originalOf(3) == 4);
  CHECK(lines.originalOf(4) == 3);
  lines.replace(3, 2, keysOfLines("x\nb"));
  CHECK(*lines.places() == std::vector<uint32_t>{1, 2, 3, 4, 5});
}

TEST_CASE("A block that is moved takes its common lines along, and replaces nothing") {
  LineTracker lines(keysOfLines("f\n}\n}\ng\nh\ni\nj\n}\nk\ngone"),
                    keysOfLines("g\nh\ni\nj\n}\nk\nf\n}\n}"));
  CHECK(lines.currentOf(1) == 7);
  CHECK(lines.currentOf(3) == 9);
  CHECK(lines.replacementOf(10) == std::nullopt);
}

TEST_CASE("A common line that is written far from where one was removed is a new line") {
  std::vector<LineKey> original(40);
  std::iota(original.begin(), original.end(), 0);
  original[1] = original[20] = 99;
  LineTracker lines(original, original);
  lines.replace(2, 1, {});
  lines.replace(38, 0, {99});
  CHECK(lines.currentOf(2) == std::nullopt);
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

TEST_CASE("a range is unchanged if only what is around it was edited") {
  const auto isUnchanged = [](llvm::StringRef edited) {
    return LineTracker(keysOfLines("a\nb\nc\nd\ne\n"), keysOfLines(edited)).isUnchanged(2, 4);
  };
  CHECK(isUnchanged("new\na\nb\nc\nd\nlast\n"));
  CHECK_FALSE(isUnchanged("a\nb\nother\nd\ne\n"));
  CHECK_FALSE(isUnchanged("a\nb\nc\nnew\nd\ne\n"));
  CHECK_FALSE(isUnchanged("a\nb\nd\ne\n"));
}
