#pragma once

#include "indexer/source/line_numbers.h"

namespace heatlens {

/// What was computed for an earlier text of a document, with the way to the lines of today's.
template <typename Result, typename Line> struct Tracked {
  std::shared_ptr<const Result> result;
  LineMap<Line> lines;

  explicit operator bool() const { return bool(result); }
  const Result *operator->() const { return result.get(); }
};

} // namespace heatlens
