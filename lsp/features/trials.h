#pragma once

#include "lsp/server/server.h"

namespace heatlens {

/// Adds the code actions for an edit that `heatlens try` proved near this line. It reads files.
void addTrialActions(const std::string &uri, const std::string &path, CurrentLine line,
                     const CurrentLines &edits, Json &actions);

} // namespace heatlens
