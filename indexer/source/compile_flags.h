#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <vector>

namespace heatlens {

enum class FlagChoice {
  AllThatAreSafe,
  /// For a command whose other flags Clang refuses: only those that decide what the source says.
  OnlyPreprocessor
};

/// Turns a command of GCC or Clang into one for Clang's driver that only parses. A compile
/// database is untrusted, so flags that write files, load plugins or run programs are dropped.
std::vector<std::string> flagsForParsing(llvm::ArrayRef<std::string> command, FlagChoice choice);

} // namespace heatlens
