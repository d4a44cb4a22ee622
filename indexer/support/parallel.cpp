#include "indexer/support/parallel.h"
#include "indexer/support/cores.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace heatlens {

unsigned threadCount() {
  // Indexing has a serial stage, so more threads than this only cost memory.
  constexpr unsigned most = 8;
  static const unsigned count = std::min(coreCount(), most);
  return count;
}

// llvm::parallelFor cannot pass exceptions on, and makes no promise about order.
void forEachInParallel(size_t count, llvm::function_ref<void(size_t, unsigned)> work) {
  std::atomic<size_t> next = 0;
  std::mutex failureMutex;
  std::exception_ptr failure;
  size_t failedItem = count;
  const auto run = [&](unsigned thread) {
    for (size_t item = next++; item < count; item = next++) {
      try {
        work(item, thread);
      } catch (...) {
        next = count;
        const std::lock_guard lock(failureMutex);
        if (item < failedItem) {
          failedItem = item;
          failure = std::current_exception();
        }
      }
    }
  };
  {
    std::vector<std::jthread> others;
    for (unsigned thread = 1; thread < std::min<size_t>(threadCount(), count); ++thread)
      others.emplace_back(run, thread);
    run(0);
  }
  if (failure)
    std::rethrow_exception(failure);
}

} // namespace heatlens
