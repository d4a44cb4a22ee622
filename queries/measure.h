#pragma once

#include "indexer/measurements/time_instructions.h"
#include "providers/cpu/audit.h"
#include "queries/table_choice.h"

/// What do instructions cost on this CPU, and is LLVM's model right?
namespace heatlens {

struct MeasureAnswer {
  struct Row {
    std::string text;
    /// In cycles.
    std::optional<double> latency;
    std::optional<double> throughput;
    /// Why it was not timed, or empty.
    std::string obstacle;
  };

  std::string cpu;
  std::vector<Row> rows;
  /// In llvm-exegesis's format.
  std::string yaml;
};
/// Times those on the paths of the code's hot loops, or all if it has no loop.
MeasureAnswer askMeasurements(Inquiry &inquiry, const CodeName &name);

/// `path` is a file of measurements.
Audit askAudit(const std::string &path, const AuditOptions &options, const Progress &progress);

} // namespace heatlens
