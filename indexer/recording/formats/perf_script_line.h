#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>

/// The lines that `perf script` prints.
namespace heatlens::perf_script {

/// "comm pid/tid [cpu] time: period event:", and then an address or a record.
struct Header {
  llvm::StringRef name;
  llvm::StringRef process;
  llvm::StringRef thread;
  std::optional<uint64_t> period;
  llvm::StringRef event;
  llvm::StringRef rest;
  /// How many of the optional fields it has.
  unsigned fields = 0;
};

/// "50c33 symbol+0x103 (/bin/app)". All but the address may be missing.
struct Frame {
  uint64_t address = 0;
  llvm::StringRef symbol;
  std::optional<uint64_t> offset;
  llvm::StringRef path;

  bool isInlined() const { return path == "inlined"; }
};

/// "PERF_RECORD_MMAP2 7/7: [0x5600(0xf7000) @ 0x9000 fe:00 1 2]: r-xp /bin/app"
struct Mapping {
  uint64_t start = 0;
  uint64_t size = 0;
  uint64_t offset = 0;
  llvm::StringRef path;
};

/// A thread may have any name, even one that makes its line look like a comment or a frame.
std::optional<Header> parseHeader(llvm::StringRef line);
std::optional<Frame> parseFrame(llvm::StringRef line);
std::optional<Mapping> parseMapping(llvm::StringRef record);

} // namespace heatlens::perf_script
