#pragma once

#include "present/page.h"
#include "queries/evictions.h"

namespace heatlens {

/// "Mark `grow` as preserve_most: `scan` then executes 12% fewer instructions".
Words describe(const SourceEdit &edit);

/// One thing that was tried.
struct Advice {
  /// "profile", "eviction", "call" or "edit".
  const char *kind = "";
  Words words;
  std::optional<double> score;
  bool helps = false;
};
/// The source edit that helps comes first, if there is one.
std::vector<Advice> adviceOf(const ReplayAnswer &replay);

Page pageOf(llvm::ArrayRef<Advice> advice);

} // namespace heatlens
