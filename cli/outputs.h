#pragma once

#include "cli/session.h"

namespace heatlens {

enum class OutputKind { Profile, Page, Policy, Object, Measurements, Ending };

struct PlannedOutput {
  /// Empty if nothing is written.
  std::string path;
  OutputKind kind = OutputKind::Profile;
  /// The command's inputs, beyond those that the settings name.
  std::vector<std::string> inputs;
  /// Empty if the command has no --overwrite.
  std::optional<bool> mayReplaceInput;
};

/// Throws if writing the output would replace an input, or a file of another kind.
void checkOutput(Session &session, const PlannedOutput &output);

} // namespace heatlens
