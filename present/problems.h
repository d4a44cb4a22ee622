#pragma once

#include "indexer/support/problem.h"
#include "providers/project/inputs.h"

namespace heatlens {

struct Explanation {
  std::string message;
  /// What to do about it. May be empty.
  std::string fix;

  std::string whole() const { return fix.empty() ? message : message + " " + fix; }
};

/// From now on, a fix names settings and not flags. It is for a process that serves an editor.
void nameInputsAsSettings();

Explanation explain(const Problem &problem);

/// What to tell the user of any error.
std::string messageOf(const std::exception &error);

/// "error", "warning" or "info". Empty for a note.
const char *nameOf(Problem::Severity severity);

/// "the newest of 3 found in the workspace".
std::string originOf(const Choice &choice);

} // namespace heatlens
