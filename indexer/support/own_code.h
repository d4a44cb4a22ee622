#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

/// The one definition of "my code". docs/numbers.md describes it.
namespace heatlens {

/// Whether a source file or a binary came with the system, going by its path alone.
bool isSystemFile(llvm::StringRef path);

/// Which files are the user's to change.
struct OwnCode {
  std::string root;
  /// These are the user's, and these are not, whatever they look like. The longest fit decides.
  std::vector<std::string> projectPaths;
  std::vector<std::string> libraryPaths;

  /// `path` is canonical.
  bool contains(llvm::StringRef path) const;
};

} // namespace heatlens
