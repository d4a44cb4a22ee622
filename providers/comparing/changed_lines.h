#pragma once

#include "providers/comparing/comparison.h"

namespace heatlens {

struct LineChange : Change {
  std::string path;
  /// In the file as it is now.
  uint32_t line = 0;
  std::string text;
};

/// The lines of the project's costliest files in either profile. The largest growth comes first.
std::vector<LineChange> changedLines(const Comparison &comparison, const Progress &progress);

} // namespace heatlens
