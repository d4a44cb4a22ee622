#pragma once

#include "indexer/binary/disassembly.h"

namespace heatlens {

/// The basic blocks and loops of a function's machine code.
class FlowGraph {
public:
  struct Block {
    uint32_t begin = 0; ///< Instructions.
    uint32_t end = 0;
    std::vector<uint32_t> successors;
    std::vector<uint32_t> predecessors;
    bool hasCall = false;
    /// Then its successors are guessed.
    bool jumpsIndirectly = false;
  };
  struct Loop {
    uint32_t header = 0;
    std::set<uint32_t> blocks;
    /// An interpreter whose every operation jumps to the next by itself. Each such jump is an
    /// iteration.
    bool isThreaded = false;
  };

  /// A jump that was taken, by the indexes of its instructions.
  struct Jump {
    uint32_t from = 0;
    uint32_t to = 0;
    uint64_t count = 0;
  };

  /// With `taken`, an indirect jump leads where it went, and nothing is guessed.
  explicit FlowGraph(llvm::ArrayRef<Instruction> instructions, llvm::ArrayRef<Jump> taken = {});

  /// Natural loops, one for each header, in the order of the code. If the jumps that were taken are
  /// known, also the outermost cycles that have several ways in.
  std::vector<Loop> loops() const;
  /// None for the entry, and for blocks that it does not reach.
  std::vector<uint32_t> immediateDominators() const;
  /// Whether `block` can run again without `other` running in between.
  bool repeatsWithout(uint32_t block, uint32_t other) const;
  /// One way from the header back to it, which takes the heaviest block at each branch.
  std::vector<uint32_t> hotPath(const Loop &loop, llvm::ArrayRef<double> weights) const;

  std::vector<Block> blocks;
  std::vector<uint32_t> blockOf;

private:
  void connect(uint32_t from, uint32_t to);
  void addOtherCycles(std::vector<Loop> &loops) const;

  bool knowsJumps_ = false;
};

} // namespace heatlens
