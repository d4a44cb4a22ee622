#pragma once

#include "providers/evictions/file_evictions.h"

namespace heatlens {

/// An attribute for the rarely called functions that hot values have to outlive. The file was
/// compiled with it, and the function then executes less.
struct SourceEdit {
  struct Insertion {
    uint32_t line = 0;
    /// In bytes, from 0. Only blanks come before it.
    uint32_t column = 0;
  };

  const FunctionEvictions *function = nullptr;
  /// "cold", "preserve_most", or "preserve_all", which keeps vector registers too.
  std::string attribute;
  std::vector<std::string> callees;
  std::vector<Insertion> insertions;
  Work before;
  Work after;

  std::string insertedText() const { return "__attribute__((" + attribute + ")) "; }
};

/// The best that helps, if any. It compiles the file once for each attribute that it tries.
std::optional<SourceEdit> findSourceEdit(const FileEvictions &file,
                                         const FunctionEvictions &function,
                                         const Progress &progress);

} // namespace heatlens
