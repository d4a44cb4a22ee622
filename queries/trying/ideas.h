#pragma once

#include "queries/trying/laboratory.h"

namespace heatlens {

/// A line of the copy that the user is interested in.
struct Focus {
  std::string path;
  uint32_t line = 0;
};

/// What is worth trying on this program. With a focus, it is only the
/// edits near that line and the ways of running.
std::vector<Idea> ideasFor(const Laboratory &laboratory, const std::optional<Focus> &focus,
                           const Progress &progress);

/// The edits among those.
std::vector<Idea> editsFor(const Laboratory &laboratory, const std::optional<Focus> &focus,
                           const Progress &progress);

} // namespace heatlens
