#pragma once

#include "providers/evictions/file_evictions.h"

namespace heatlens {

/// How often the allocator's blocks of one function ran. That prices any allocation of it.
class ExecutedWork {
public:
  /// Compiles the function again.
  ExecutedWork(const FileEvictions &file, const FunctionEvictions &function,
               const Progress &progress);

  /// Of the function alone, with the request's other wishes. Any thread may call it.
  CodePointer compile(Replay request, const Progress &progress) const;
  /// Null if the unit lacks the function.
  const FunctionAllocation *allocationIn(const LoadedCode &unit) const;
  /// Whether its blocks are the same, so that the counts hold for it.
  bool fits(const FunctionAllocation &allocation) const {
    return allocation.successors == successors_;
  }
  Work of(llvm::ArrayRef<FinalBlock> blocks) const;
  double countOf(const Spill &spill) const { return counts_[spill.block]; }

  const FileEvictions &file;
  const FunctionEvictions &function;
  /// The default's.
  Work before;
  /// Otherwise only ratios mean something.
  bool isExact = false;

private:
  std::vector<std::vector<uint32_t>> successors_;
  std::vector<double> counts_;
};

} // namespace heatlens
