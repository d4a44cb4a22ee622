#pragma once

#include "indexer/profile/index_builder.h"
#include "indexer/support/files.h"

namespace heatlens {

/// How much of a file's start looksLikeRecording() wants.
constexpr size_t recordingStartBytes = 256 << 10;

/// For the folder that `perf record --threads` writes, its main file under the folder's name.
InputFile openProfileFile(const std::string &path);

/// Whether this is the start of a perf.data, of what `perf script` prints, of a pprof file, or of
/// folded stacks.
bool looksLikeRecording(llvm::StringRef start);

void readRecording(const InputFile &file, const RecordingOptions &options, IndexBuilder &builder);

/// Whether debug information can now be had for samples that were indexed without lines.
bool couldGainLines(const std::string &name, const RecordingOptions &options,
                    const Recording &recording, const Progress &progress);

} // namespace heatlens
