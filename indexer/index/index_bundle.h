// An index file holds one whole index for each of its metrics, one after another. A file with
// several ends in a table of their sizes; docs/index-format.md has the layout.
#pragma once

#include "indexer/index/index_format.h"
#include "indexer/support/files.h"
#include "indexer/support/output_file.h"

namespace heatlens {

/// Where each metric's index lies in the file. There is at least one.
std::vector<index_format::Extent> indexesIn(const InputFile &file);

class IndexBundleWriter {
public:
  explicit IndexBundleWriter(OutputFile &file) : file_(file) {}

  /// `copy` appends one index to the file.
  void add(llvm::function_ref<void()> copy);
  void finish();

private:
  OutputFile &file_;
  std::vector<index_format::Extent> extents_;
};

} // namespace heatlens
