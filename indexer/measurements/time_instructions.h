#pragma once

#include "indexer/binary/machine_code.h"
#include "indexer/jobs/job.h"
#include "indexer/measurements/exegesis.h"

namespace heatlens {

struct TimedInstruction {
  /// A latency and a reciprocal throughput, as far as they can be had.
  std::vector<Measurement> measurements;
  /// Why there are none.
  std::string obstacle;
};

/// Times x86-64 instructions on this CPU, with no counters. Each runs in a process of its own,
/// since it may fault.
struct TimeInstructions {
  std::vector<ParsedInstruction> instructions;

  using Result = std::vector<TimedInstruction>;
  static constexpr const char *name = "time-instructions";
  JobPlan plan() const { return {"instructions on this CPU"}; }
  Result run(JobTrace &) const;
};

} // namespace heatlens
