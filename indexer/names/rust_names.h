#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace heatlens {

/// For Rust's older mangling, which looks like that of C++, ends in a hash, and spells punctuation
/// with dollars. It also takes such a name that a C++ demangler has been over.
std::optional<std::string> demangleLegacyRust(llvm::StringRef name);

/// The length of a name of the v0 scheme ("_R...") with its references to earlier parts written
/// out.
double expandedSizeOfRustName(llvm::StringRef name);

} // namespace heatlens
