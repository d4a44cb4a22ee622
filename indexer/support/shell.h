#pragma once

#include <llvm/ADT/StringExtras.h>

namespace heatlens {

/// The word as a shell takes it.
inline std::string forShell(llvm::StringRef word) {
  const auto isPlain = [](char letter) {
    return llvm::isAlnum(letter) || llvm::StringRef("/._-+").contains(letter);
  };
  return !word.empty() && llvm::all_of(word, isPlain)
             ? word.str()
             : "'" + llvm::join(llvm::split(word, '\''), "'\\''") + "'";
}

} // namespace heatlens
