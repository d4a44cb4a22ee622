#include "runner/sampling/symbol_warmer.h"

#include "indexer/jobs/worker.h"
#include "indexer/recording/perf/kernel_symbols.h"
#include "indexer/recording/symbols/modules.h"
#include "indexer/support/cores.h"

namespace heatlens {
namespace {

using namespace std::chrono_literals;

/// A few addresses lead to a module's hot units.
constexpr size_t mostAddresses = 256;

bool isCoreIdle() {
  // The fourth word counts the threads that run or are ready to. This one is among them.
  llvm::SmallVector<llvm::StringRef> words;
  const std::string load = readKernelFile("/proc/loadavg");
  llvm::SplitString(load, words, " /");
  unsigned running = 0;
  return words.size() > 3 && llvm::to_integer(words[3], running) && running <= coreCount();
}

} // namespace

void SymbolWarmer::note(uint32_t index, const MappedFiles::File &file, uint64_t offset,
                        bool isReturn) {
  const std::lock_guard lock(mutex_);
  // More workers than that would not be kept.
  if (modules_.size() == mostIdleWorkers && !modules_.contains(index))
    return;
  Module &module = modules_.try_emplace(index, file).first->second;
  if (module.addresses.size() < mostAddresses)
    module.addresses.insert({offset, isReturn});
}

void SymbolWarmer::run(const std::stop_token &stop) {
  std::condition_variable_any never;
  std::unique_lock lock(mutex_);
  while (!never.wait_for(lock, stop, 100ms, [&] { return stop.stop_requested(); })) {
    if (needsKernel_ && isCoreIdle()) {
      lock.unlock();
      perf::KernelSymbols::readRunningAhead();
      lock.lock();
    }
    for (Module &module : llvm::make_second_range(modules_)) {
      const auto now = std::chrono::steady_clock::now();
      const bool isDue = module.addresses.size() > 2 * module.warmedAddresses ||
                         now > module.lastWarmed + longestIdleWait / 2;
      if (!isDue || stop.stop_requested() || !isCoreIdle())
        continue;
      module.warmedAddresses = module.addresses.size();
      module.lastWarmed = now;
      std::vector<StackAddress> likely;
      for (const auto &[offset, isReturn] : module.addresses)
        likely.push_back({.value = offset, .isReturn = isReturn});
      const RecordedModule recorded = {module.file.path, module.file.buildId};
      lock.unlock();
      readAhead(recorded, std::move(likely));
      lock.lock();
    }
  }
}

} // namespace heatlens
