#pragma once

#include "indexer/formats/writers.h"
#include "providers/contexts/function_contexts.h"

namespace heatlens {

/// Estimates how large contexts are once written. It decodes one record of each function, and takes
/// a merged record to be as large as its largest part, since the parts mostly have the same lines.
class SizeEstimate {
public:
  SizeEstimate(const ProfileIndex &index, OutputFormat format);

  /// What the file takes without any context.
  uint64_t fixedBytes() const { return fixedBytes_; }
  /// Written bytes for each byte in the index, for the records of one function.
  double scaleOf(llvm::ArrayRef<Leaf> leaves, Record &scratch) const;
  double bytesOf(const MergedContext &merged, double scale) const;

private:
  uint64_t bytesOf(const Record &record) const;
  uint64_t bytesOf(Location location) const;
  uint64_t bytesOf(uint64_t number) const;

  const ProfileIndex &index_;
  const bool isText_;
  uint64_t fixedBytes_ = 0;
  /// For each function, what naming it takes.
  std::vector<uint32_t> nameBytes_;
};

} // namespace heatlens
