#pragma once

#include "indexer/index/index_builder.h"
#include "indexer/support/files.h"

namespace heatlens {

/// Reads a sample profile of any format into `builder`. The content decides the format.
void readProfile(const InputFile &file, IndexBuilder &builder);

/// Whether `start`, the first bytes of a file, are those of a sample profile or an index.
bool looksLikeProfile(llvm::StringRef start);

constexpr size_t defaultChunkBytes = 1 << 20;

void readTextProfile(const InputFile &file, IndexBuilder &builder,
                     size_t chunkBytes = defaultChunkBytes);
void readExtBinaryProfile(const InputFile &file, IndexBuilder &builder,
                          size_t chunkBytes = defaultChunkBytes);
bool isGccProfile(llvm::StringRef start);
/// GCC's AutoFDO format, in versions 1 to 3.
void readGccProfile(const InputFile &file, IndexBuilder &builder);
/// For LLVM's raw binary format. It holds the whole profile in memory.
void readWithLlvm(const InputFile &file, IndexBuilder &builder);

} // namespace heatlens
