#pragma once

#include "indexer/profile/record.h"
#include "indexer/support/bytes.h"

#include <map>

namespace heatlens {

/// LLVM's profile summary, from which the compiler takes what is hot and cold.
struct Summary {
  struct Cutoff {
    uint64_t perMillion = 0;
    uint64_t minCount = 0;
    uint64_t countsAbove = 0;
  };
  uint64_t totalCount = 0;
  uint64_t maxCount = 0;
  uint64_t maxHead = 0;
  uint64_t counts = 0;
  uint64_t functions = 0;
  std::vector<Cutoff> cutoffs;

  /// The smallest of the counts that make up this part of the total.
  uint64_t countAt(uint64_t perMillion) const;
  uint64_t hotThreshold() const { return countAt(990000); }
  uint64_t coldThreshold() const { return countAt(999999); }
  bool hasThresholds() const { return !cutoffs.empty() && cutoffs.back().perMillion >= 999999; }

  /// In ExtBinary's encoding, which the index shares.
  static Summary read(ByteReader &bytes);
  void write(ByteWriter &bytes) const;
};

/// Computes what LLVM's SampleProfileSummaryBuilder does, from a stream of records.
class SummaryBuilder {
public:
  /// The record must be measured.
  void add(const Record &record);
  void add(const SummaryBuilder &other);
  Summary finish() const;

private:
  std::vector<uint64_t> smallCounts_ = std::vector<uint64_t>(1 << 14);
  std::map<uint64_t, uint64_t> largeCounts_;
  uint64_t maxHead_ = 0;
  uint64_t functions_ = 0;
};

/// LLVM summarises a context-sensitive profile with each function's contexts merged. `addRecords`
/// adds the records of the contexts that end in a function.
Summary summarizeByFunction(uint32_t functionCount,
                            llvm::function_ref<void(FunctionId, RecordSum &)> addRecords);

} // namespace heatlens
