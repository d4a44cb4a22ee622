#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <vector>

namespace heatlens {

enum class FlagChoice {
  /// All that may change the machine code.
  ForCode,
  /// Those that may change what is parsed, or the names and blocks of functions.
  ForParsing,
  /// For a command whose other flags Clang refuses: only those that decide what the source says.
  OnlyPreprocessor,
  /// For another file: its macros and the places of its headers.
  OnlyMacros
};

/// One flag with its values.
struct CompileFlag {
  std::vector<std::string> words;
  /// The source means the same without it.
  bool isOptional = false;
};

/// Turns a command of GCC or Clang into one for Clang's driver. A compile database is untrusted, so
/// flags that write files, load plugins or run programs are dropped.
std::vector<std::string> safeFlags(llvm::ArrayRef<std::string> command, FlagChoice choice);
/// The same, flag by flag.
std::vector<CompileFlag> separateFlags(llvm::ArrayRef<std::string> command, FlagChoice choice);
std::vector<std::string> wordsOf(llvm::ArrayRef<CompileFlag> flags);

/// Whether the value of an -mllvm flag only tunes something.
bool isHarmlessLlvmOption(llvm::StringRef option);

} // namespace heatlens
