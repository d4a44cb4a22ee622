#pragma once

#include "indexer/index/index_builder.h"
#include "indexer/support/files.h"

namespace heatlens {

/// How much of a file's start looksLikeRecording() wants.
constexpr size_t recordingStartBytes = 256 << 10;

/// For the folder that `perf record --threads` writes, its main file under the folder's name.
InputFile openProfileFile(const std::string &path);

/// Whether this is the start of a perf.data, of what `perf script` prints, of a file of pprof,
/// Callgrind or heaptrack, or of folded stacks.
bool looksLikeRecording(llvm::StringRef start);

void readRecording(const InputFile &file, const RecordingOptions &options, IndexBuilder &builder);

/// Whether a binary or debug information can now be had that was missing for the index.
bool couldGainLines(const std::string &name, const RecordingOptions &options,
                    const Recording &recording, const Progress &progress);

/// Where those files are most likely to appear.
std::vector<std::string> awaitedFiles(const Recording &recording);

/// Whether its lines come from files of which perf has no copy, so that a rebuild would lose them.
bool dependsOnLooseBinaries(const Recording &recording);

} // namespace heatlens
