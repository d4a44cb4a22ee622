// A build in a private copy may still know a path of the user's tree in a form that could not be
// rewritten. Landlock, which needs no privilege, makes it fail there instead of writing.
#pragma once

#include "indexer/support/descriptor.h"

namespace heatlens {

/// A ruleset that allows writing in `ownFolder`, and anywhere but in `keptFolders` and directly in
/// their parents. None where the kernel has no Landlock.
Descriptor guardAgainstWriting(llvm::ArrayRef<std::string> keptFolders,
                               const std::string &ownFolder);

/// For a new process, after its fork. `guard` may be -1.
bool enterGuard(int guard);

} // namespace heatlens
