// Clang 22 frees a context that it is still merging if the context repeats a run of frames, as in
// [f:1 @ f:1 @ f], and may then crash in promoteMergeContextSamplesTree. So in a profile that
// heatlens makes, the rounds of a recursion that repeat are one.
#pragma once

#include "indexer/formats/writers.h"

namespace heatlens {

/// The same counts, with no context that repeats itself.
IndexPointer withoutRepeats(const ProfileIndex &index, const Progress &progress);

/// Writes a sample profile as it is. Of a recording, it writes what a compiler can use: the code
/// that has source, with its exact counts, or else samples of the size of those. Returns what was
/// lost.
std::vector<std::string> saveForCompiler(const ProfileIndex &index, OutputFormat format,
                                         const std::string &path, std::vector<Problem> &problems,
                                         const Progress &progress);

/// The same as ExtBinary, for heatlens's own compiles.
void writeForCompiler(const ProfileIndex &index, OutputFile &out, const Progress &progress);

} // namespace heatlens
