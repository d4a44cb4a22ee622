#pragma once

#include "providers/workspace/sources.h"

namespace heatlens {

/// Gets back the text that a file had when it was profiled.

/// For a file that was mapped through debug information. If it has changed, its content becomes the
/// old text, or else a stand-in for that. Returns false if there is neither.
bool restoreProfiledText(MappedFile &file, const ProfileIndex &index, CodeLibrary &code,
                         const Progress &progress);

/// For a file that was mapped by compiling it, and that the profile fits.
void keepMapping(const MappedFile &file, const ProfileIndex &index);
/// What keepMapping() kept, if the file now has another `content`.
std::optional<MappedFile> keptMapping(const std::string &path, llvm::StringRef content,
                                      const IndexPointer &index, const PathMap &paths,
                                      const Progress &progress);

} // namespace heatlens
