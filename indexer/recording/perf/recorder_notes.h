#pragma once

#include "indexer/profile/recording.h"

namespace heatlens::perf {

/// What heatlens's recorder knows and perf's records do not say. It is a part of the file's header
/// that perf skips. It is stored with tags, so fields go at its end; docs/index-format.md has them.
struct RecorderNotes {
  /// In the clock of the samples.
  struct Run {
    uint64_t start = 0;
    uint64_t end = 0;
  };

  Sampler sampler = Sampler::Unknown;
  std::vector<Run> runs;
  /// As in Recording.
  uint64_t notSampled = 0;
  /// Samples whose outer callers are missing.
  uint64_t cutStacks = 0;
  std::vector<KeptCopy> copies;
  RecordedEnding ending;
  /// For a process that it was attached to: the shell command of which each run is one, or "".
  std::string load;
};

} // namespace heatlens::perf
