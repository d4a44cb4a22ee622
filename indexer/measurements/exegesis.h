#pragma once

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
};

/// Only for a worker, since the YAML parser recurses as deep as the file nests.
std::vector<Measurement> readMeasurements(const std::string &path);

} // namespace heatlens
