#pragma once

#include "providers/json.h"
#include "providers/workspace/settings.h"

namespace heatlens {

/// The client's settings. docs/settings.md describes them.
struct Options {
  Settings inputs;
  bool codeLens = true;
  bool inlayHints = true;
  bool ports = true;
  bool evictions = true;
  bool callHierarchy = false;
  std::vector<Problem> problems;

  /// Takes what `json` sets. An empty path sets nothing, and a wrong type becomes a problem.
  Options overriddenBy(const Json &json) const;
  bool operator==(const Options &) const = default;
};

} // namespace heatlens
