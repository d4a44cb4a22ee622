#pragma once

#include "indexer/jobs/job.h"
#include <string>
#include <vector>

namespace heatlens {

/// What llvm-exegesis measured of single instructions.

struct MeasuredValue {
  std::string key;
  double value = 0;
};

struct Measurement {
  std::string mode; ///< "latency", "uops" or "inverse_throughput".
  std::string cpu;
  std::string triple;
  /// Opcodes with their operands, in LLVM's names. The first is the one that was measured.
  std::vector<std::string> instructions;
  std::string config;
  std::vector<MeasuredValue> values;
  std::string error;
  std::string info;
  /// The instruction's machine code, by which llvm-exegesis names it. Only written.
  std::string code;
};

/// The `info` of what `heatlens measure` writes.
constexpr llvm::StringLiteral timedByClock = "Timed by heatlens against a chain of known latency";

/// As llvm-exegesis writes and reads it.
std::string yamlOf(std::vector<Measurement> measurements);

/// A job, since the YAML parser recurses as deep as the file nests.
struct ReadMeasurements {
  std::string path;

  using Result = std::vector<Measurement>;
  static constexpr const char *name = "read-measurements";
  JobPlan plan() const { return {path}; }
  Result run(JobTrace &) const;
};

} // namespace heatlens
