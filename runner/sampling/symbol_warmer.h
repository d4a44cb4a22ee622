#pragma once

#include "indexer/recording/stacks/stacks.h"
#include "runner/sampling/mapped_files.h"

#include <condition_variable>

namespace heatlens {

/// Reading debug information takes most of the time from a program's end to the answer. So workers
/// read that of the sampled code while the program still runs, whenever a core is idle.
class SymbolWarmer {
public:
  /// Any thread may call it.
  void note(uint32_t index, const MappedFiles::File &file, uint64_t offset, bool isReturn);
  void noteKernel() { needsKernel_ = true; }

private:
  struct Module {
    MappedFiles::File file;
    std::set<std::pair<uint64_t, bool>> addresses;
    size_t warmedAddresses = 0;
    std::chrono::steady_clock::time_point lastWarmed;
  };

  void run(const std::stop_token &stop);

  std::atomic<bool> needsKernel_ = false;
  std::mutex mutex_;
  std::map<uint32_t, Module> modules_;
  /// Ending it waits for the job under way, whose worker the answer needs anyway.
  std::jthread thread_{[this](const std::stop_token &stop) { run(stop); }};
};

} // namespace heatlens
