#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace heatlens {

/// For Rust's older mangling, which looks like that of C++, ends in a hash, and spells punctuation
/// with dollars. It also takes such a name that a C++ demangler has been over.
std::optional<std::string> demangleLegacyRust(llvm::StringRef name);

} // namespace heatlens
