#include "indexer/codegen/block_tracker.h"

#include "indexer/binary/machine_code.h"

#include "indexer/support/error.h"
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/PseudoSourceValue.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/MC/MCContext.h>
#include <map>

namespace heatlens {
namespace {

// No source has such lines. One of the first holds a block, and its column a position. One of the
// second holds a kind of tail, and its column the block.
constexpr uint32_t firstMark = 1 << 24;
constexpr uint32_t firstTailMark = 1 << 25;

/// Copies come and go.
bool isLasting(const llvm::MachineInstr &instruction) {
  return !instruction.isMetaInstruction() && !instruction.isBranch() &&
         !instruction.getMF()->getSubtarget().getInstrInfo()->isCopyInstr(instruction);
}

size_t hashOf(const llvm::MachineInstr &instruction) {
  return llvm::MachineInstrExpressionTrait::getHashValue(&instruction);
}

/// Equal for blocks that are followed by the same code, for this many blocks.
size_t hashAfter(const llvm::MachineBasicBlock &block, int depth) {
  constexpr int mostEmptyBlocks = 8;
  size_t sum = 0;
  if (depth == 0 || block.succ_size() > 2)
    return sum;
  for (const llvm::MachineBasicBlock *next : block.successors()) {
    for (int left = mostEmptyBlocks;
         left > 0 && next->succ_size() == 1 && llvm::none_of(*next, isLasting); --left)
      next = *next->succ_begin();
    size_t hash = hashAfter(*next, depth - 1);
    for (const llvm::MachineInstr &instruction : llvm::make_filter_range(*next, isLasting))
      hash = llvm::hash_combine(hash, hashOf(instruction));
    sum += hash;
  }
  return sum;
}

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
  const auto mark = [&](llvm::MachineInstr &instruction, uint32_t line, unsigned column) {
    instruction.setDebugLoc(llvm::DILocation::get(scope->getContext(), line, column, scope));
  };
  std::map<std::pair<size_t, size_t>, uint32_t> kinds;
  for (llvm::MachineBasicBlock &block : function_) {
    if (!scope || !numbers_.contains(&block))
      continue;
    const uint32_t number = numbers_.at(&block);
    unsigned position = 0;
    llvm::MachineInstr *last = nullptr;
    for (llvm::MachineInstr &instruction : block) {
      if (!instruction.isMetaInstruction())
        mark(instruction, firstMark + number, ++position);
      last = isLasting(instruction) ? &instruction : last;
    }
    if (!last)
      continue;
    const uint32_t kind =
        kinds.try_emplace({hashOf(*last), hashAfter(block, 3)}, kinds.size()).first->second;
    tails_.resize(kinds.size());
    tails_[kind].push_back(number);
    mark(*last, firstTailMark + kind, number + 1);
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
      const llvm::DebugLoc &mark = instruction->getDebugLoc();
      if (!mark || mark.getLine() < firstMark || instruction->isBranch())
        continue;
      const bool isMerged = mark.getCol() == 0;
      const bool isTail = mark.getLine() >= firstTailMark;
      if (const uint32_t kind = mark.getLine() - firstTailMark; isTail)
        block.tails.push_back({kind, isMerged ? tails_[kind] : std::vector<uint32_t>()});
      if (!isMerged)
        block.origins.push_back(
            isTail ? FinalBlock::Origin{mark.getCol() - 1, 0}
                   : FinalBlock::Origin{mark.getLine() - firstMark, mark.getCol()});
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
