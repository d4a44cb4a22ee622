#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

/// What compilers do to function names, undone.
#include "indexer/support/error.h"

namespace heatlens {

/// The GUID that a decimal name stands for, as MD5 profiles are printed.
std::optional<uint64_t> guidSpelledBy(llvm::StringRef name);
uint64_t guidOf(llvm::StringRef name);

/// The name without the suffixes of clones and parts: `.__uniq.N`, `.llvm.N`, `.cold` and so on.
llvm::StringRef stemOf(llvm::StringRef name);
/// The `.__uniq.N` that tells static functions of different files apart, or "".
llvm::StringRef uniqueSuffixOf(llvm::StringRef name);

/// One name for code that several functions share. displayNameOf() shows it as folded.
std::string foldedName(llvm::StringRef name, llvm::ArrayRef<std::string> twins);
/// Those in a folded name, or else the name itself.
llvm::SmallVector<llvm::StringRef> foldedNames(llvm::StringRef name);

/// Demangled and short: "ns::Table<…>::find". No return type, parameters or template arguments.
std::string displayNameOf(llvm::StringRef name);
/// Drops outer scopes, and then the end, to fit about `width` characters.
std::string shortName(llvm::StringRef displayName, size_t width);

/// Demangled in full.
std::string signatureOf(llvm::StringRef name);
/// "find": what is the same however a tool prints the name, mangled or not.
std::string lastWordOf(llvm::StringRef name);
/// Whether `wanted` is the linkage name, with or without suffixes, or a name that people use.
/// Template arguments may be left out, and so may outer scopes.
bool isCalled(llvm::StringRef linkageName, llvm::StringRef wanted);

/// The one of `candidates` that `wanted` names, or null. Throws if it names several.
template <typename Named>
const Named *bestNamed(llvm::ArrayRef<Named> candidates, llvm::StringRef wanted) {
  // A compiler splits off cold parts and clones, which only count if they are asked for.
  std::map<llvm::StringRef, const Named *> found;
  for (const Named &candidate : candidates) {
    if (candidate.name == wanted)
      return &candidate;
    if (isCalled(candidate.name, wanted))
      if (const Named *&known = found[stemOf(candidate.name)];
          !known || llvm::StringRef(known->name).contains(".cold"))
        known = &candidate;
  }
  if (found.size() > 1)
    fail("'{0}' is the name of {1} functions; give a linkage name:\n  {2}", wanted, found.size(),
         llvm::join(llvm::make_first_range(found), "\n  "));
  return found.empty() ? nullptr : found.begin()->second;
}

/// The words that the file with the function's definition must contain: "Table" and "find". For a
/// lambda they are the enclosing function's, and for an operator its class's.
std::vector<std::string> definingWordsOf(llvm::StringRef name);

} // namespace heatlens
