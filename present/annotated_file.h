#pragma once

#include "present/heat_notes.h"

namespace heatlens {

struct ListingOptions {
  /// Every line, and not only those near samples.
  bool all = false;
  unsigned context = 2;
  /// Only this many of the hottest, if not 0.
  size_t functions = 0;
};

/// The source with its counts. `notes` and `annotations` are on the lines of the file on disk.
Page pageOf(const HeatNotes &notes, llvm::ArrayRef<PlacedAnnotation> annotations,
            const ListingOptions &options, const std::string &folder);
Json jsonOf(const FileHeat &heat, llvm::ArrayRef<PlacedAnnotation> annotations);

} // namespace heatlens
