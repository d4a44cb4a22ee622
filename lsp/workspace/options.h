#pragma once

#include "present/json.h"
#include "queries/loading.h"

namespace heatlens {

/// The client's settings. docs/settings.md describes them.
struct Options {
  Settings inputs;
  bool codeLens = true;
  bool inlayHints = true;
  /// The names of the analyses that only run on request.
  std::set<std::string> disabled;
  bool callHierarchy = false;
  std::vector<Problem> problems;

  /// Takes what `json` sets. An empty path sets nothing, and a wrong type becomes a problem.
  Options overriddenBy(const Json &json) const;
  bool operator==(const Options &) const = default;
};

} // namespace heatlens
