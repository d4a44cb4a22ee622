#pragma once

#include "indexer/jobs/job.h"

namespace heatlens {

/// The job behind readWithLlvm(): prints a profile as text, through LLVM's reader and writer.
struct PrintProfile {
  std::string path;
  /// It may not fit in memory twice.
  std::string output;

  using Result = bool;
  static constexpr const char *name = "print-profile";
  JobPlan plan() const { return {path}; }
  Result run(JobTrace &) const;
};

} // namespace heatlens
