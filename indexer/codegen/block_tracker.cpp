#include "indexer/codegen/block_tracker.h"

#include "indexer/binary/machine_code.h"

#include "indexer/support/error.h"
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/PseudoSourceValue.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/MC/MCContext.h>

namespace heatlens {
namespace {

/// No source has such a line.
constexpr uint32_t firstMark = 1 << 24;

struct Piece {
  const llvm::MachineBasicBlock *block = nullptr;
  std::vector<llvm::MachineInstr *> instructions;
};

std::vector<Piece> piecesOf(llvm::MachineFunction &function) {
  std::vector<Piece> pieces;
  for (llvm::MachineBasicBlock &block : function) {
    pieces.push_back({&block});
    for (llvm::MachineInstr &instruction : block) {
      if (instruction.isMetaInstruction())
        continue;
      if (!pieces.back().instructions.empty() && pieces.back().instructions.back()->isBranch())
        pieces.push_back({&block});
      pieces.back().instructions.push_back(&instruction);
    }
  }
  return pieces;
}

const llvm::MachineBasicBlock *targetOf(const Piece &piece) {
  if (!piece.instructions.empty() && piece.instructions.back()->isBranch())
    for (const llvm::MachineOperand &operand : piece.instructions.back()->operands())
      if (operand.isMBB())
        return operand.getMBB();
  return nullptr;
}

void addWork(const llvm::MachineInstr &instruction, Work &work) {
  const llvm::MachineFrameInfo &frame = instruction.getMF()->getFrameInfo();
  ++work.instructions;
  work.loads += instruction.mayLoad() && !instruction.isCall();
  work.stores += instruction.mayStore() && !instruction.isCall();
  for (const llvm::MachineMemOperand *access : instruction.memoperands())
    if (const auto *slot =
            llvm::dyn_cast_or_null<llvm::FixedStackPseudoSourceValue>(access->getPseudoValue());
        slot && frame.isSpillSlotObjectIndex(slot->getFrameIndex())) {
      ++(access->isLoad() ? work.reloads : work.spills);
      return;
    }
}

} // namespace

BlockTracker::BlockTracker(llvm::MachineFunction &function) : function_(function) {
  for (const llvm::MachineBasicBlock &block : function)
    numbers_[&block] = block.getNumber();
}

std::vector<std::vector<uint32_t>> BlockTracker::successors() const {
  std::vector<std::vector<uint32_t>> all(function_.getNumBlockIDs());
  for (const llvm::MachineBasicBlock &block : function_)
    for (const llvm::MachineBasicBlock *next : block.successors())
      all[block.getNumber()].push_back(next->getNumber());
  return all;
}

void BlockTracker::markOrigins() {
  llvm::DISubprogram *scope = function_.getFunction().getSubprogram();
  for (llvm::MachineBasicBlock &block : function_) {
    unsigned position = 0;
    for (llvm::MachineInstr &instruction : block)
      if (scope && numbers_.contains(&block) && !instruction.isMetaInstruction())
        instruction.setDebugLoc(llvm::DILocation::get(
            scope->getContext(), firstMark + numbers_.at(&block), ++position, scope));
  }
}

std::vector<FinalBlock> BlockTracker::finalBlocks() const {
  const std::vector<Piece> pieces = piecesOf(function_);
  llvm::DenseMap<const llvm::MachineBasicBlock *, uint32_t> firstPieces;
  for (const auto &[index, piece] : llvm::enumerate(pieces))
    firstPieces.try_emplace(piece.block, index);

  std::vector<FinalBlock> blocks;
  llvm::SmallPtrSet<const llvm::MachineBasicBlock *, 2> reachedEarlier;
  for (const auto &[index, piece] : llvm::enumerate(pieces)) {
    FinalBlock &block = blocks.emplace_back();
    for (const llvm::MachineInstr *instruction : piece.instructions) {
      addWork(*instruction, block.work);
      // Branches are made anew, with the location of another.
      if (const llvm::DebugLoc &mark = instruction->getDebugLoc();
          mark && mark.getLine() >= firstMark && mark.getCol() > 0 && !instruction->isBranch())
        block.origins.push_back({mark.getLine() - firstMark, mark.getCol()});
    }
    const llvm::MachineBasicBlock *target = targetOf(piece);
    if (index + 1 < pieces.size() && pieces[index + 1].block == piece.block) {
      block.successors.push_back(index + 1);
      if (target)
        block.successors.push_back(firstPieces.at(target));
      reachedEarlier.insert(target);
      continue;
    }
    for (const llvm::MachineBasicBlock *next : piece.block->successors())
      if (next == target || !reachedEarlier.contains(next))
        block.successors.push_back(firstPieces.at(next));
    reachedEarlier.clear();
  }
  return blocks;
}

void BlockTracker::labelFinalBlocks() {
  const std::vector<Piece> pieces = piecesOf(function_);
  for (const auto &[index, piece] : llvm::enumerate(pieces))
    if (!piece.instructions.empty() && !piece.instructions.front()->getPreInstrSymbol())
      piece.instructions.front()->setPreInstrSymbol(
          function_,
          function_.getContext().getOrCreateSymbol(text("{0}0.{1}", spillLabelPrefix, index)));
}

} // namespace heatlens
