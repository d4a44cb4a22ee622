#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace heatlens {

/// Text that is safe in an element or a quoted attribute.
std::string escapeHtml(llvm::StringRef text);

/// A page that needs no other file and runs no script. `body` is HTML.
std::string htmlPage(llvm::StringRef title, llvm::StringRef body);
/// Whether `start`, the first bytes of a file, are those of such a page.
bool looksLikeOwnPage(llvm::StringRef start);

} // namespace heatlens
