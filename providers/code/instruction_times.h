#pragma once

#include "providers/code/counted_code.h"

namespace heatlens {

/// Where a function's time went, in the unit of its samples.
struct InstructionTimes {
  explicit InstructionTimes(const CountedCode &code);

  /// Each sample is at the instruction that ran before it. Where several ways lead to its place,
  /// they share it by how often they were taken.
  std::vector<double> own;
  /// In what a call calls, or in the kernel after a fault.
  std::vector<double> under;
  /// As in SymbolEvidence.
  std::vector<double> inKernel;
  std::vector<double> inPageFaults;
};

} // namespace heatlens
