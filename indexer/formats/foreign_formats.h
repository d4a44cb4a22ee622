#pragma once

#include <llvm/ADT/StringRef.h>

namespace heatlens {

/// Says what a file is and what to do, if its first bytes are those of a known thing that heatlens
/// does not read. Null otherwise.
const char *foreignFormatOf(llvm::StringRef start);

} // namespace heatlens
