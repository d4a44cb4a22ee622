#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// What compilers do to function names, undone.
namespace heatlens {

/// The GUID that a decimal name stands for, as MD5 profiles are printed.
std::optional<uint64_t> guidSpelledBy(llvm::StringRef name);
uint64_t guidOf(llvm::StringRef name);

/// The name without the suffixes of clones and parts: `.__uniq.N`, `.llvm.N`, `.cold` and so on.
llvm::StringRef stemOf(llvm::StringRef name);
/// The `.__uniq.N` that tells static functions of different files apart, or "".
llvm::StringRef uniqueSuffixOf(llvm::StringRef name);

/// Demangled and short: "ns::Table<…>::find". No return type, parameters or template arguments.
std::string displayNameOf(llvm::StringRef name);
/// Demangled in full.
std::string signatureOf(llvm::StringRef name);
/// The words that the file with the function's definition must contain: "Table" and "find". For a
/// lambda they are the enclosing function's, and for an operator its class's.
std::vector<std::string> definingWordsOf(llvm::StringRef name);

} // namespace heatlens
