#pragma once

#include "providers/code/counted_code.h"
#include "providers/cpu/cpu_model.h"
#include "providers/cpu/simulation.h"

// What memory a loop touches. Each sample has the thread's registers, which give the address of an
// operand if nothing changes them between the two. A few dozen addresses from all over the run tell
// a table that fits the cache from one that does not, and whether a load reads what a store wrote.
// Only x86-64 has addresses here; elsewhere nothing is known of an access.

namespace heatlens {

struct MemoryAccess {
  enum class Pattern { Fixed, Strided, Irregular };

  uint32_t instruction = 0;
  bool loads = false;
  bool stores = false;
  uint32_t width = 0;
  Pattern pattern = Pattern::Irregular;
  /// Bytes from one iteration to the next.
  int64_t stride = 0;
  /// About how many bytes it ranges over. Empty if too few addresses are known.
  std::optional<uint64_t> footprint;
  /// The chance that two of its addresses are the same.
  double repetition = 0;
};

struct LoopMemory {
  /// `own` are the instructions of the loop that ran and are in no inner loop.
  LoopMemory(const CpuModel &model, const CountedCode &code, const FlowGraph::Loop &loop,
             llvm::ArrayRef<uint32_t> own, llvm::ArrayRef<uint32_t> path);

  std::vector<MemoryAccess> accesses;
  std::vector<Forwarding> forwardings;
  /// A load that needs more than the store before it wrote, and so waits for the cache; or none.
  uint32_t blockedLoad = none;
};

} // namespace heatlens
