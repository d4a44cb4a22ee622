#pragma once

#include "providers/present/text_page.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace heatlens {

struct LineLink {
  /// Where the line is now.
  uint32_t line = 0;
  std::string uri;
};

/// A page of sentences, which wrap. Code stands between backticks, and all else stays text. Each
/// "line 12" in it becomes a link.
std::string markdownOf(llvm::StringRef title, const TextPage &page,
                       llvm::function_ref<LineLink(uint32_t line)> linkTo);

} // namespace heatlens
