#pragma once

#include "indexer/profile/index_builder.h"
#include "indexer/support/files.h"

namespace heatlens {

/// How much of a file's start looksLikeRecording() wants.
constexpr size_t recordingStartBytes = 256 << 10;

/// Whether this is the start of a perf.data, of what `perf script` prints, or of a pprof file.
bool looksLikeRecording(llvm::StringRef start);

void readRecording(const InputFile &file, const RecordingOptions &options, IndexBuilder &builder);

/// The path of perf. Throws, with the fix, if there is none.
std::string findPerf();

} // namespace heatlens
