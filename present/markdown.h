#pragma once

#include "present/page.h"

namespace heatlens {

struct MarkdownOptions {
  struct LineLink {
    /// Where the line is now.
    uint32_t line = 0;
    std::string uri;
  };

  /// Without, it has the same layout as plain text.
  bool hasMarkup = true;
  /// Completes the argument of a command. Empty if the reader cannot give commands.
  std::function<Json(const Command &)> argumentOf;
  /// Empty if lines are not to be links.
  std::function<LineLink(uint32_t line)> linkTo;
};

std::string markdownOf(const Page &page, const MarkdownOptions &options);

} // namespace heatlens
