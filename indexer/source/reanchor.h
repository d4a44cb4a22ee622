#pragma once

#include <llvm/ADT/StringRef.h>

#include <map>
#include <set>
#include <string>
#include <vector>

namespace heatlens {

/// Works out where profiled lines are in a file that has changed, when its old text is lost. Debug
/// information still has the columns of each line's code, and the names that it calls.

struct LineClues {
  std::set<uint32_t> columns;
  std::set<std::string> words;
};

/// One function as it was.
struct FunctionClues {
  /// The name that its first line holds. Empty for a lambda or an operator.
  std::string word;
  std::map<uint32_t, LineClues> lines;
};

struct Reanchored {
  /// A stand-in for the old text. Lines that were found again read as they do now, and the others
  /// like no line of source.
  std::string original;
  /// Whether any line was found somewhere else than it was.
  bool hasMoved = false;
};

/// `functions` is by their old first line.
Reanchored reanchor(const std::map<uint32_t, FunctionClues> &functions, llvm::StringRef content);

} // namespace heatlens
