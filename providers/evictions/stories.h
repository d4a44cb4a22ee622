#pragma once

#include "providers/evictions/file_evictions.h"
#include "providers/text_page.h"

namespace heatlens {

/// The allocator's decisions in plain words. Names are between backticks.

const char *nameOf(RangeFate fate);

/// An eviction and one of its victims.
struct Loss {
  const Eviction *eviction = nullptr;
  const LiveRange *victim = nullptr;
};
/// The eviction that sent a spill's value to the stack. Null members if it was never evicted.
Loss lossBehind(const FunctionAllocation &function, const Spill &spill);

/// "`iPtr` took RBX from `pPage` at line 12, which was then spilled."
std::string describeLoss(const FunctionEvictions &function, const Loss &loss);
/// Why the winner won, from the features of both.
std::string explainLoss(const FunctionEvictions &function, const Loss &loss);
/// "`pPage` is reloaded here: …"
std::string explainSpill(const FileEvictions &file, const FunctionEvictions &function,
                         uint32_t spill);
/// "19 values are live and 15 general registers exist".
std::string describePressure(const Pressure &pressure);

/// The calls that a spill's value lives across, if all are cold and registers would otherwise do.
std::vector<uint32_t> coldCallsBehind(const FileEvictions &file, const FunctionEvictions &function,
                                      uint32_t spill);
/// "the call to fail (line 12)".
std::string describeCalls(const FunctionEvictions &function, llvm::ArrayRef<uint32_t> calls);

/// "reload kernel ×12, spill x".
std::string summarizeSpills(llvm::ArrayRef<Finding> spills);
/// "12 hot reloads, 1 hot spill".
std::string countSpills(llvm::ArrayRef<Finding> spills);
/// The line above a loop.
std::string captionOfLoop(const Finding &loop);

/// What became of the variable that has this value, in all its parts and copies.
std::vector<std::string> storyOf(const FunctionEvictions &function, uint32_t value);

/// Adds a function's spills and the reasons for them. Without `showsAll`, only the hot ones.
void addReport(const FileEvictions &file, const FunctionEvictions &function, bool showsAll,
               TextPage &page);

} // namespace heatlens
