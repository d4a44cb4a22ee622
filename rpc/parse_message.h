#pragma once

#include "present/json.h"

namespace heatlens {

constexpr int mostMessageNesting = 128;

/// Throws if `body` is not JSON, or nests too deeply.
Json parseMessage(llvm::StringRef body);

} // namespace heatlens
