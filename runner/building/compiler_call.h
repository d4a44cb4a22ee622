#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <vector>

namespace heatlens {

/// A command line of GCC or Clang, taken apart.
struct CompilerCall {
  enum class Kind {
    /// Such as preprocessing, or asking for the version.
    Other,
    Compile,
    /// It may compile its sources first.
    Link
  };

  Kind kind = Kind::Other;
  /// From its name on, without -o and its value.
  std::vector<std::string> words;
  /// Where it writes, also if no -o says so.
  std::string output;
  /// The list of headers that it writes for the build system, or "".
  std::string dependencyFile;
  /// Positions in `words`: the files of C and C++, and all other inputs.
  std::vector<size_t> sources;
  std::vector<size_t> otherInputs;

  static CompilerCall of(llvm::ArrayRef<std::string> given);

  /// Makes a link take objects in place of its sources, and returns the calls that make those.
  /// They have the names by which GCC would know their profiles.
  std::vector<CompilerCall> splitOffCompiles();
};

} // namespace heatlens
