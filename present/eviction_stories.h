#pragma once

#include "present/words.h"
#include "providers/evictions/causes.h"

namespace heatlens {

/// The allocator's decisions in plain words.

const char *nameOf(RangeFate fate);

/// Keeps a report from giving the same reason again for each value.
class SaidOnce {
public:
  /// Nothing if it has been said.
  Words operator()(const Words &sentence) {
    return said_.insert(sentence.str()).second ? sentence : Words();
  }

private:
  std::set<std::string> said_;
};

/// "`iPtr` took RBX from `pPage` at line 12, which was then spilled."
Words describeLoss(const FunctionEvictions &function, const Loss &loss);
/// Why the winner won, from the features of both.
Words explainLoss(const FunctionEvictions &function, const Loss &loss, SaidOnce &once);
Words explainLoss(const FunctionEvictions &function, const Loss &loss);
/// "`pPage` is reloaded here: …"
Words explainSpill(const FileEvictions &file, const FunctionEvictions &function, uint32_t spill,
                   SaidOnce &once);
Words explainSpill(const FileEvictions &file, const FunctionEvictions &function, uint32_t spill);
/// "reload kernel ×12, spill x".
std::string summarizeSpills(llvm::ArrayRef<SpillFinding> spills);
/// "12 hot reloads, 1 hot spill".
std::string countSpills(llvm::ArrayRef<SpillFinding> spills);
/// Its hot spill code and its live values, or "" if it has no such code.
std::string describeLoop(const SpillFinding &loop);
/// Empty if the function has no hot spill code.
Words whatToDo(const FileEvictions &file, const FunctionEvictions &function);

/// What became of the variable that has this value, in all its parts and copies.
std::vector<Words> storyOf(const FunctionEvictions &function, uint32_t value);

} // namespace heatlens
