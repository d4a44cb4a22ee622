#pragma once

#include "providers/evictions/file_evictions.h"

namespace heatlens {

struct Advice {
  /// "profile", "eviction", "call" or "edit".
  std::string kind;
  std::string text;
  /// The modelled score with the change. Empty where it cannot be compared with the one before.
  std::optional<double> score;
  bool helps = false;
};

/// Compiles the function again: with the profile applied, with each of its costliest evictions
/// decided otherwise, and as if cold calls preserved all registers.
std::vector<Advice> replay(const FileEvictions &file, const FunctionEvictions &function,
                           const Progress &progress);

} // namespace heatlens
