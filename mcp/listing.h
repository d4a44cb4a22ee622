// What the tools that answer with a ranked list have in common.
#pragma once

#include "mcp/tool.h"
#include "present/page.h"

namespace heatlens {

struct ListStyle {
  /// Entries on a page, unless the call gives a limit.
  size_t limit = 10;
  /// Of the lists within an entry, unless the call gives a detail.
  size_t detail = 3;
  /// Source lines that are shown after an entry's own.
  uint32_t linesAfter = 0;
};

/// Adds the arguments that choose a profile and a page, and the parts of the answer that tell them.
Tool withListing(Tool tool);

/// An answer with one page of `list` under `key`. An entry that has a place gets its source.
Json listingOf(ToolCall &call, const char *key, const Json &list, const ListStyle &style);
/// The same for the lines of a page that is drawn as text.
Json listingOf(ToolCall &call, const char *key, const Page &page);

/// A page of the findings, with the next step.
Json listingOfFindings(ToolCall &call, size_t usualLimit);

} // namespace heatlens
