// What heatlens adds after the end of a perf.data, where perf does not look. So it travels with the
// samples that it belongs to.
#pragma once

#include "indexer/support/files.h"

namespace heatlens {

struct Trailer {
  static constexpr size_t magicBytes = 8;

  /// Says what it holds.
  std::string magic;
  std::string content;
  bool isDamaged = false;

  /// Empty unless the file ends in one with this magic.
  static std::optional<Trailer> of(const InputFile &file, llvm::StringRef magic);
  std::error_code appendTo(const std::string &path) const;
};

} // namespace heatlens
