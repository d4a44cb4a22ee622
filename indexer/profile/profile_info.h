#pragma once

#include "indexer/profile/metric.h"
#include "indexer/profile/summary.h"
#include "indexer/support/units.h"

#include <string>

namespace heatlens {

/// The values are stored in the index.
enum class ProfileFormat : uint32_t {
  Text = 1,
  ExtBinary = 2,
  RawBinary = 3,
  Gcc = 4,
  Perf = 5,
  Pprof = 6,
  Folded = 7,
  Callgrind = 8,
  Heaptrack = 9
};

/// What holds for a profile as a whole. An index stores it with tags, so fields go at its end.
struct ProfileInfo {
  /// The bits are stored in the index.
  enum Trait : uint32_t {
    ContextSensitive = 1 << 0,
    ProbeBased = 1 << 1,
    PreInlined = 1 << 2,
    FlowSensitive = 1 << 3,
    Partial = 1 << 4,
    Md5Names = 1 << 5,
    UniqueSuffixes = 1 << 6,
    Md5SymbolList = 1 << 7,
    Compressed = 1 << 8,
    UnknownPartsSkipped = 1 << 9,
    HasInlinees = 1 << 10,
    HasAttributes = 1 << 11,
    HasVtables = 1 << 12,
    HasFlatRecords = 1 << 13,
  };

  ProfileFormat format = ProfileFormat::Text;
  uint32_t version = 0;
  uint32_t traits = 0;
  uint64_t records = 0;
  /// The sum of all instances' own totals, duplicates left out. Shares are fractions of this.
  uint64_t totalSamples = 0;
  /// Identifies the content that was indexed, for caches of what is derived from it.
  uint64_t identity = 0;
  /// Stands for the counts, whatever the file's format and however its contexts are merged. What is
  /// kept for a profile goes by this.
  uint64_t fingerprint = 0;
  Summary summary;
  Metric metric;
  /// Only for a recording: how many samples were taken.
  uint64_t recordedSamples = 0;

  /// It has its own lines and names its binaries. For what the counts mean, ask the metric.
  bool isRecording() const { return format >= ProfileFormat::Perf; }
  bool has(Trait trait) const { return traits & trait; }
  void set(Trait trait, bool value = true) { traits |= value ? trait : 0; }
  double shareOf(uint64_t samples) const {
    return totalSamples ? std::min(1.0, double(samples) / double(totalSamples)) : 0;
  }
};

} // namespace heatlens
