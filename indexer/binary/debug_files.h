#pragma once

#include "indexer/binary/binary_file.h"
#include "indexer/support/progress.h"

/// Where debug information is when it is not in the binary.
namespace heatlens {

/// The files of one build of a program or library.
struct Build {
  /// It may be a file of only debug information, if the program is gone.
  std::string program;
  /// The file with the DWARF, which may be the program. Empty if there is none.
  std::string debug;

  auto operator<=>(const Build &) const = default;
};

/// Nothing if the file is no binary, and "" if it has no id.
std::optional<std::string> buildIdOf(const std::string &path);
/// Two missing ids are not the same. perf pads short ids, and cuts long ones.
bool isSameBuildId(llvm::StringRef left, llvm::StringRef right);

/// The folder in which perf keeps its copies of a recorded build.
std::string perfCacheEntry(llvm::StringRef buildId);
std::string systemDebugFile(llvm::StringRef buildId);

/// The binary itself, or the file that its build id or its debug link names, or "". If the binary
/// is a copy, `originalPath` says where it came from.
std::string findDebugFile(const BinaryFile &binary, llvm::StringRef originalPath = "");
/// The same when the program is gone, and only its id and its path are known.
std::string findDebugFile(llvm::StringRef buildId, llvm::StringRef originalPath);

/// With its debug file from this machine or, failing that, from debuginfod.
Build buildAt(const std::string &program, const Progress &progress);

} // namespace heatlens
