// heatlens in the place of a compiler. It adds a trial's flags, notes what is compiled and linked,
// and gives an object from its cache if the flags and the project's files are the same as before.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <vector>

namespace heatlens {

/// What a build does differently from the user's own.
struct Recipe {
  /// For every compile and link, after the build's own.
  std::vector<std::string> flags;
  /// What comes before the compiler in a compile.
  std::vector<std::string> launcher;
  /// Assembly text that is linked first, or "".
  std::string padding;
};

/// One compile or link of a build.
struct BuildStep {
  std::string folder;
  /// The program itself, and not the name that it was called by.
  std::string compiler;
  /// As the build gave them, but with one source at most.
  std::vector<std::string> words;
  /// These are canonical. A link has no source.
  std::string output;
  std::string source;
  /// With the source: those of the project that it includes.
  std::vector<std::string> headers;
};

/// What a builder and its stand-ins share.
struct StandInFolder {
  static constexpr const char *variable = "HEATLENS_BUILD_FOLDER";

  std::string path;

  /// Forgets the steps of the last build. The project's files are under `projectPrefix`.
  void begin(const Recipe &recipe, const std::string &projectPrefix) const;
  std::vector<BuildStep> steps() const;
};

/// `words` start with the name that the compiler was called by. Returns the exit status.
int standInFor(const std::string &compiler, llvm::ArrayRef<std::string> words);

bool isClang(llvm::StringRef compiler);

} // namespace heatlens
