// All that reads what earlier releases stored. No other folder knows an old format, and
// tests/cli/test_stored_files.py opens files that those releases wrote.
#pragma once

#include "indexer/profile/profile_info.h"
#include "indexer/profile/recording.h"

namespace heatlens::migrations {

/// The sections Info and Recorded of an index of format 1. Their fields have no tags.
ProfileInfo readInfo1(ByteReader &bytes);
Recording readRecorded1(ByteReader &bytes);

/// The counts after a perf.data, where these bytes end the file.
constexpr llvm::StringLiteral countsMagic1 = "HEATCNT1";
ExactCounts readCounts1(llvm::StringRef bytes);

/// Before there was a store, its entries were in the cache, under the same names.
constexpr llvm::StringLiteral keptTextSuffix = ".source";
/// Moves those of `cache` to `store`.
void moveEntriesToStore(const std::string &cache, const std::string &store);

/// The store's key under which texts and mappings were kept, before they went by fingerprints.
std::string keyByIdentity(llvm::StringRef kind, const ProfileInfo &info, const std::string &path);
/// The store's key for how a recorded program crashed, before recordings said so themselves.
std::string keyOfCrash(const ProfileInfo &info);

} // namespace heatlens::migrations
