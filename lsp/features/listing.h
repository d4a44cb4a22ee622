#pragma once

#include "present/json.h"
#include "present/page.h"

namespace heatlens {

/// Writes a page to the cache, for an editor to open. Returns the Location of its `line`. Any
/// thread may call it.
Json saveListing(llvm::StringRef name, const Page &page, uint32_t line = 1);

/// The same for any text. Returns its path.
std::string saveInCache(llvm::StringRef name, llvm::StringRef extension, llvm::StringRef content);

} // namespace heatlens
