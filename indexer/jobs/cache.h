#pragma once

#include "indexer/support/output_file.h"

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

/// Derived data under $XDG_CACHE_HOME/heatlens. Every entry is safe to delete at any time.
namespace heatlens::cache {

std::string directory();
/// Creates the directory if needed.
bool isWritable();
/// For large data that is never committed. The temporary folder is often in memory, so it only
/// serves if the cache is read-only.
OutputFile scratchFile();

/// Part of the version of every entry: the builds of heatlens, LLVM and Clang.
const std::string &revision();

/// Names the entry for one `version` of `subject`.
std::string entryPath(llvm::StringRef subject, llvm::StringRef version, llvm::StringRef extension);
/// The entries of the same subject, the latest first.
std::vector<std::string> otherVersionsOf(const std::string &entry);
void markUsed(const std::string &entry);

/// Deletes the other versions of `newEntry` and what killed processes left. Then deletes the least
/// recently used entries, but never `newEntry`, until the cache fits its budget.
void makeRoom(const std::string &newEntry);
uint64_t budgetBytes();

/// For small entries. A damaged one reads as missing, and one that cannot be stored is skipped.
std::optional<std::string> load(const std::string &entry);
void store(const std::string &entry, llvm::StringRef content);
/// Writes a file that load() reads, in any folder. Throws if it cannot.
void save(const std::string &path, llvm::StringRef content);

} // namespace heatlens::cache
