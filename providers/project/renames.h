// A profile names source files as they were called when the program was built. The store notes what
// the user renames in an editor, so that the counts stay with the file, for the command line too.
#pragma once

#include "indexer/source/path_map.h"

namespace heatlens {

/// `root` is the project's folder. All paths are canonical.
void noteRename(const std::string &root, const PathMap::Rename &rename);

/// Those that hold now: the old name is gone, and the new one is there.
std::vector<PathMap::Rename> renamesIn(const std::string &root);

} // namespace heatlens
