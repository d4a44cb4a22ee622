#pragma once

#include "indexer/support/bytes.h"

#include <llvm/ADT/StringMap.h>

#include <compare>
#include <string>
#include <vector>

namespace heatlens {

/// A source line that has code of a function, under the number that a profile gives it.
struct Spot {
  uint32_t offset = 0; ///< A line offset, or the id of a probe that covers the line.
  uint32_t file = 0;
  uint32_t line = 0;

  auto operator<=>(const Spot &) const = default;
};

inline uint32_t lineOffset(uint32_t line, uint32_t functionLine) {
  return (line - functionLine) & 0xffff;
}

struct Definition {
  std::string name; ///< The linkage name.
  uint32_t file = 0;
  uint32_t line = 0; ///< Of the function's name.
  uint32_t endLine = 0;
  bool isLocal = false;
  bool isOnlyInlined = false;
  uint64_t checksum = 0; ///< Of the control flow, for probes. 0 if unknown.
  /// Empty if only the function's extent is known.
  std::vector<Spot> spots;

  /// Also extends the function to that line, unless the line is really another function's.
  void addSpot(uint32_t offset, uint32_t spotFile, uint32_t spotLine, bool isStray = false);
};

struct SourceFile {
  std::string path; ///< As the compiler saw it.
  std::string md5;  ///< In hexadecimal. Empty if unknown.
};

/// Where the functions of one compilation unit are. DWARF and Clang both give this.
struct UnitMap {
  /// The unit's main file comes first.
  std::vector<SourceFile> files;
  std::vector<Definition> definitions;
  /// Why definitions may be missing.
  std::string error;

  uint32_t internFile(llvm::StringRef path, llvm::StringRef md5 = "");

  static UnitMap read(ByteReader &bytes);
  /// With the spots in order.
  void write(ByteWriter &bytes) const;

private:
  llvm::StringMap<uint32_t> fileIndexes_;
};

} // namespace heatlens
