#pragma once

#include "indexer/support/problem.h"
#include "indexer/support/progress.h"

#include <set>
#include <vector>

namespace heatlens {

/// The defaults are llvm-exegesis's.
struct AuditOptions {
  bool isNaive = false;
  /// Empty for 3, or for 1 where no opcode was measured that often.
  std::optional<size_t> leastPoints;
  double clusteringEpsilon = 0.1;
  double inconsistencyEpsilon = 0.1;
  /// Reports the opcodes whose measurements disagree, in place of the others.
  bool showsUnstable = false;
};

/// Measurements that are alike, of instructions of one scheduling class.
struct AuditCluster {
  struct Dimension {
    std::string name;
    double measured = 0;
    /// Empty if the model has no such resource.
    std::optional<double> modelled;
    bool differs = false;
  };

  std::string mode;
  std::string cpu;
  unsigned schedulingClass = 0;
  /// Without repeats.
  std::vector<std::string> opcodes;
  std::set<unsigned> opcodeIds;
  size_t points = 0;
  std::vector<Dimension> dimensions;
  bool matchesModel = false;

  /// Those in which it differs from the model.
  std::vector<Dimension> differences() const;
};

struct Audit {
  std::vector<AuditCluster> clusters;
  std::set<std::string> cpus;
  size_t points = 0;
  /// Measurements that are in no reported cluster.
  size_t noise = 0;
  std::set<std::string> noiseOpcodes;
  size_t errors = 0;
  size_t unstable = 0;
  std::vector<Problem> problems;

  bool hasCpu(const std::string &cpu) const { return cpus.contains(cpu); }
  /// What was measured in this mode, if that contradicts the model.
  std::optional<double> correction(llvm::StringRef cpu, llvm::StringRef mode, unsigned opcode,
                                   unsigned schedulingClass) const;
  /// Where measurements contradict the model of this instruction.
  std::vector<AuditCluster::Dimension> contradictions(const std::string &cpu, unsigned opcode,
                                                      unsigned schedulingClass) const;
};

/// Compares llvm-exegesis's measurements with LLVM's model of the CPU that they were taken on.
Audit auditModel(const std::string &path, const AuditOptions &options, const Progress &progress);

} // namespace heatlens
