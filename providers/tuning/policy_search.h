#pragma once

#include "providers/tuning/executed_work.h"

// An allocation answers a small change of weights with no change or a large one, so there is no
// slope to follow. The search draws sparse random policies, and more and more varies the best ones.

namespace heatlens {

struct SearchOptions {
  double seconds = 60;
  uint64_t seed = 1;
};

struct Candidate {
  std::vector<double> weights;
  Work work;
};

/// The spill code that one value executes.
struct ValueChange {
  std::string label;
  double before = 0;
  double after = 0;
};

struct TunedFunction {
  std::shared_ptr<const ExecutedWork> executed;
  /// Those that beat the default with different code, the best first.
  std::vector<Candidate> best;
  size_t tried = 0;
  /// By the verifier.
  size_t rejected = 0;

  /// For `best[rank]`, or for its last if there are fewer.
  const Candidate &candidate(size_t rank) const { return best[std::min(rank, best.size() - 1)]; }
  FunctionPolicy policy(size_t rank) const;
  /// The values whose spill code changes much, the largest gain first. It compiles the function.
  std::vector<ValueChange> changes(size_t rank, const Progress &progress) const;
};

/// The functions with the most executed spill code.
std::vector<const FunctionEvictions *> worthTuning(const FileEvictions &file);

std::vector<TunedFunction> searchPolicies(const FileEvictions &file,
                                          llvm::ArrayRef<const FunctionEvictions *> functions,
                                          const SearchOptions &options, const Progress &progress);

/// Of the functions that have any.
std::vector<FunctionPolicy> policiesOf(llvm::ArrayRef<TunedFunction> functions, size_t rank);

} // namespace heatlens
