#pragma once

#include "present/page.h"

namespace heatlens {

/// A file that needs no other and runs no script.
std::string htmlOf(const Page &page);
/// Whether `start`, the first bytes of a file, are those of such a file.
bool looksLikeOwnPage(llvm::StringRef start);

} // namespace heatlens
