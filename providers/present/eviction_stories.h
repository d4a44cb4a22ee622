#pragma once

#include "providers/evictions/causes.h"
#include "providers/evictions/replay.h"
#include "providers/present/text_page.h"

namespace heatlens {

/// The allocator's decisions in plain words. Names are between backticks.

const char *nameOf(RangeFate fate);

/// "`iPtr` took RBX from `pPage` at line 12, which was then spilled."
std::string describeLoss(const FunctionEvictions &function, const Loss &loss);
/// Why the winner won, from the features of both.
std::string explainLoss(const FunctionEvictions &function, const Loss &loss);
/// "`pPage` is reloaded here: …"
std::string explainSpill(const FileEvictions &file, const FunctionEvictions &function,
                         uint32_t spill);
/// "reload kernel ×12, spill x".
std::string summarizeSpills(llvm::ArrayRef<Finding> spills);
/// "12 hot reloads, 1 hot spill".
std::string countSpills(llvm::ArrayRef<Finding> spills);
/// Its hot spill code and its live values, or "" if it has no such code.
std::string describeLoop(const Finding &loop);
/// "" if the function has no hot spill code.
std::string whatToDo(const FileEvictions &file, const FunctionEvictions &function);

/// What became of the variable that has this value, in all its parts and copies.
std::vector<std::string> storyOf(const FunctionEvictions &function, uint32_t value);

/// Adds a function's spills and the reasons for them. Without `showsAll`, only the hot ones.
void addReport(const FileEvictions &file, const FunctionEvictions &function, bool showsAll,
               TextPage &page);

void addAdvice(llvm::ArrayRef<Advice> advice, TextPage &page);

} // namespace heatlens
