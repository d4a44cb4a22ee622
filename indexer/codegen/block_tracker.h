#pragma once

#include "indexer/codegen/allocation.h"

#include <llvm/CodeGen/MachineFunction.h>

// Follows the allocator's blocks into the emitted code, so that counts of one allocation give those
// of another. An instruction's source location says where it came from: passes copy that with it,
// and blur it when they merge two, but never decide by it. Instructions that may be merged share
// a line, which then survives.

namespace heatlens {

class BlockTracker {
public:
  /// Before allocation.
  explicit BlockTracker(llvm::MachineFunction &function);

  /// By the blocks' numbers.
  std::vector<std::vector<uint32_t>> successors() const;
  /// Before the passes that move blocks. It destroys the function's lines.
  void markOrigins();
  /// These are for the end. A block that has two branches counts as two.
  std::vector<FinalBlock> finalBlocks() const;
  /// Puts a label with its index on each, as AllocationRecorder does on spill code.
  void labelFinalBlocks();

private:
  llvm::MachineFunction &function_;
  llvm::DenseMap<const llvm::MachineBasicBlock *, uint32_t> numbers_;
  /// The blocks of each kind of tail.
  std::vector<std::vector<uint32_t>> tails_;
};

} // namespace heatlens
