#pragma once

#include "indexer/index/index_builder.h"
#include "indexer/index/profile_index.h"

#include <memory>

namespace heatlens {

/// How an exported index is opened. Overwriting a mapped file in place would crash its reader, so
/// a process that lives long maps its own copy.
enum class ExportedIndex { MapInPlace, MapCopy };

/// Opens the index of a profile, which is built first unless the cache has it. `path` may itself
/// be an index.
IndexPointer openProfile(const std::string &path, const Progress &progress,
                         const RecordingOptions &options = {},
                         ExportedIndex exported = ExportedIndex::MapInPlace);

/// Builds an index that lasts as long as the pointer does.
IndexPointer buildTemporaryIndex(const std::string &name, const Progress &progress,
                                 llvm::function_ref<void(IndexBuilder &)> fill);

/// Checks every page of the indexes of one profile's metrics, and copies them into one file.
void exportIndexes(llvm::ArrayRef<IndexPointer> metrics, const std::string &path,
                   const Progress &progress);

} // namespace heatlens
