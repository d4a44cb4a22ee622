#pragma once

#include "indexer/support/error.h"
#include "providers/present/wording.h"

namespace heatlens {

/// A listing, for a terminal or for a text file that an editor opens.
struct TextPage {
  enum class Tone { Plain, Heading, Quiet, Good, Bad };
  struct Line {
    std::string text;
    Tone tone = Tone::Plain;
  };

  void add(llvm::StringRef line = "", Tone tone = Tone::Plain) {
    lines.push_back({printable(line.rtrim()), tone});
  }
  /// The number of the line that is added next.
  uint32_t nextLine() const { return lines.size() + 1; }

  std::vector<Line> lines;
};

} // namespace heatlens
