// Changes to source files. They are only ever shown, or made in a private copy.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <map>
#include <string>
#include <vector>

namespace heatlens {

struct Replacement {
  /// Canonical.
  std::string path;
  uint32_t offset = 0;
  std::string before;
  std::string after;

  uint32_t end() const { return offset + before.size(); }
  auto operator<=>(const Replacement &) const = default;
};

/// Sorts them, and drops those that come twice. Returns false if two overlap.
bool normalize(std::vector<Replacement> &replacements);

/// These take normalized ones, and throw if a file no longer has the text that they replace.

/// By path, the new text of each file that they change.
std::map<std::string, std::string> applied(llvm::ArrayRef<Replacement> replacements);

/// Whole lines, with their endings.
struct ChangedLines {
  std::string path;
  /// From 1.
  uint32_t firstLine = 0;
  std::vector<std::string> before;
  std::vector<std::string> after;
};
/// Changes with at most twice `context` lines between them become one, and each takes that many
/// unchanged lines on both sides.
std::vector<ChangedLines> changedLinesOf(llvm::ArrayRef<Replacement> replacements,
                                         uint32_t context);

/// For `patch -p1` or `git apply` in `root`.
std::string patchOf(llvm::ArrayRef<Replacement> replacements, llvm::StringRef root);

} // namespace heatlens
