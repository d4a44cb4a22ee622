#pragma once

#include "indexer/edits/replacement.h"
#include "lsp/server/server.h"

namespace heatlens {

/// For any thread. Throws if the user has unsaved changes in one of the files.
std::vector<ChangedLines> prepareEdit(llvm::ArrayRef<Replacement> replacements,
                                      const CurrentLines &edits);

/// Has the editor make them, where the user can look at them and undo them.
void applyEdit(Server &server, const std::string &label, llvm::ArrayRef<ChangedLines> changes);

} // namespace heatlens
