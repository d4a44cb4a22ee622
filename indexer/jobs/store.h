// What cannot be made again, under $XDG_DATA_HOME/heatlens: the text that was profiled, how it was
// mapped, and the builds that were recorded. Keys and contents are a released format:
// docs/index-format.md.
//
// No budget applies. Each entry is claimed by the profiles that need it, and only goes when all of
// them are gone. See store_claims.h.
#pragma once

#include "indexer/jobs/store_claims.h"
#include "indexer/support/descriptor.h"
#include "indexer/support/files.h"
#include "indexer/support/problem.h"

namespace heatlens::store {

std::string directory();
/// For a process whose recordings are all temporary. Call it before any other thread uses the
/// store.
void useDirectory(std::string path);

/// These do not throw if the store cannot be written; failure() then says so. An entry without an
/// owner stays for good, so it must be small.
void keep(const std::string &key, llvm::StringRef content, const std::optional<Owner> &owner = {});
/// A damaged entry reads as missing.
std::optional<std::string> kept(const std::string &key, const std::optional<Owner> &owner = {});

/// For a large file, which is linked if it can be, and else copied.
void keepFile(const std::string &key, const std::string &path, const Owner &owner);
/// It need not exist.
std::string pathOfFile(const std::string &key);

/// Copies a binary, unless that has changed since `stamp`. `name` is its build id, or another
/// hexadecimal name of its own. The copy stays while the returned lock is open, and after that
/// while a recording claims it. There is no lock if it failed.
Descriptor keepBuild(const std::string &name, const std::string &path, const FileStamp &stamp);
/// It need not exist.
std::string pathOfBuild(llvm::StringRef name);
void claimBuilds(const Owner &owner, llvm::ArrayRef<std::string> names);

/// The last write of this process that failed.
std::optional<Problem> failure();

/// Of all its files.
uint64_t bytesUsed();

} // namespace heatlens::store
