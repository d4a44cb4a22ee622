#pragma once

#include "indexer/binary/binary_file.h"

#include <map>

namespace heatlens {

/// What a binary's tables for exceptions say about its code.
struct FrameEntries {
  /// Throws, with `path` in the message, if they are damaged.
  FrameEntries(const BinaryFile &file, const std::string &path);

  /// Of each function that has an entry, by its address.
  std::map<uint64_t, uint64_t> sizes;
  /// Where an exception can enter a function.
  std::vector<uint64_t> landingPads;
};

} // namespace heatlens
