#pragma once

#include <vector>

namespace heatlens {

/// A push_back() for the readers' inner loops. That one builds the entry on the stack from narrow
/// stores and copies it with a wide load, which has to wait for them.
template <typename Entry> void append(std::vector<Entry> &entries, Entry entry) {
  entries.emplace_back() = entry;
}

} // namespace heatlens
