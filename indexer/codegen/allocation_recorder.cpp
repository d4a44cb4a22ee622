#include "indexer/codegen/allocation_recorder.h"

#include "indexer/binary/machine_code.h"
#include "indexer/support/error.h"

#include "indexer/codegen/eviction_policy.h"
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/PseudoSourceValue.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/Function.h>
#include <llvm/MC/MCContext.h>

namespace heatlens {
namespace {

using Blocks = llvm::SmallVector<const llvm::MachineBasicBlock *>;

} // namespace

AllocationRecorder::AllocationRecorder(llvm::MachineFunction &function,
                                       llvm::LiveIntervals &intervals,
                                       const llvm::MachineLoopInfo &loops,
                                       const llvm::MachineBlockFrequencyInfo &frequencies,
                                       UnitMap &files)
    : result{function.getName().ltrim('\1').str()}, function_(function), intervals_(intervals),
      loops_(loops), frequencies_(frequencies),
      instructions_(*function.getSubtarget().getInstrInfo()),
      names_(function, intervals, result, files), pressure_(function, intervals) {
  if (const llvm::DISubprogram *source = function.getFunction().getSubprogram())
    result.place = names_.placeOf(source->getFile(), source->getLine());
  result.isLocal = function.getFunction().hasLocalLinkage();
  addLoops(loops);
  addCalls();
}

void AllocationRecorder::addLoops(const llvm::MachineLoopInfo &loops) {
  for (const llvm::MachineLoop *loop : loops.getLoopsInPreorder()) {
    // The front end notes where a loop starts and ends.
    llvm::SmallVector<const llvm::DILocation *> ends;
    for (const llvm::MachineBasicBlock *latch : loop->getHeader()->predecessors())
      if (const llvm::BasicBlock *source = latch->getBasicBlock();
          source && loop->contains(latch) && ends.empty())
        if (const llvm::MDNode *notes =
                source->getTerminator()->getMetadata(llvm::LLVMContext::MD_loop))
          for (const llvm::MDOperand &note : notes->operands())
            if (const auto *location = llvm::dyn_cast_or_null<llvm::DILocation>(note))
              ends.push_back(location);
    if (const llvm::MachineBasicBlock *last =
            loop->getLoopLatch() ? loop->getLoopLatch() : loop->getHeader();
        ends.empty())
      ends = {last->empty() ? nullptr : locationNear(last->back(), false)};
    loopIndexes_[loop] = result.loops.size();
    result.loops.push_back({names_.placeOf(ends.front()), ends.back() ? ends.back()->getLine() : 0,
                            loopIndexes_.lookup_or(loop->getParentLoop(), none),
                            pressure_.in(Blocks(loop->getBlocks()))});
  }
}

void AllocationRecorder::addCalls() {
  callSlots_ = intervals_.getRegMaskSlots();
  for (const llvm::SlotIndex slot : callSlots_) {
    CallSite &site = result.calls.emplace_back();
    const llvm::MachineInstr *call = intervals_.getInstructionFromIndex(slot);
    if (!call)
      continue;
    site.place = names_.placeOf(call->getDebugLoc());
    site.frequency = frequencyOf(call->getParent());
    if (const llvm::MachineOperand &callee = call->getOperand(0);
        callee.isGlobal() || callee.isSymbol())
      site.callee = callee.isGlobal() ? callee.getGlobal()->getName() : callee.getSymbolName();
  }
}

void AllocationRecorder::addEviction(const llvm::VirtRegMap &assigned,
                                     const llvm::LiveInterval &winner, llvm::MCRegister target,
                                     llvm::ArrayRef<const llvm::LiveInterval *> victims,
                                     bool isForHint) {
  Eviction eviction = {nameOf(target), describe(assigned, winner), {}, isForHint};
  for (const llvm::LiveInterval *range : victims) {
    Victim victim = {result.evictions.size(), eviction.victims.size(), range->reg(),
                     assigned.getOriginal(range->reg())};
    for (const auto &segment : *range)
      victim.segments.emplace_back(segment.start, segment.end);
    unsettled_.push_back(std::move(victim));
    eviction.victims.push_back(describe(assigned, *range));
  }
  result.evictions.push_back(std::move(eviction));
}

LiveRange AllocationRecorder::describe(const llvm::VirtRegMap &assigned,
                                       const llvm::LiveInterval &range) {
  const llvm::MachineRegisterInfo &registers = function_.getRegInfo();
  LiveRange described = {
      .weight = range.weight(),
      .features = RangeMeter{function_, intervals_, loops_, frequencies_}.measure(range, assigned)};
  llvm::SlotIndex hottest = range.beginIndex();
  double hottestWithLine = -1;
  llvm::SmallPtrSet<const llvm::MachineInstr *, 16> seen;
  for (const llvm::MachineInstr &user : registers.reg_nodbg_instructions(range.reg())) {
    if (user.isIdentityCopy() || user.isImplicitDef() || !seen.insert(&user).second)
      continue;
    const double frequency = frequencyOf(user.getParent());
    const bool reads = user.readsVirtualRegister(range.reg());
    const llvm::DILocation *location = user.getDebugLoc();
    if (!location || location->getLine() == 0)
      continue;
    if (frequency > hottestWithLine) {
      hottestWithLine = frequency;
      hottest = intervals_.getInstructionIndex(user).getRegSlot(/*EC=*/reads);
      described.hottestUse = names_.placeOf(location);
    }
    if (const uint32_t line = location->getInlinedAtLocation()->getLine()) {
      described.firstLine = std::min(line, described.firstLine ? described.firstLine : line);
      described.lastLine = std::max(line, described.lastLine);
    }
  }
  described.value = names_.valueOf(assigned.getOriginal(range.reg()), hottest);
  if (described.hottestUse == none)
    described.hottestUse = result.values[described.value].computedAt;
  return described;
}

void AllocationRecorder::readOutcome(const llvm::VirtRegMap &assigned) {
  const llvm::MachineRegisterInfo &registers = function_.getRegInfo();
  llvm::DenseMap<llvm::Register, llvm::SmallVector<llvm::Register>> pieces;
  for (unsigned index = 0; index < registers.getNumVirtRegs(); ++index) {
    const auto range = llvm::Register::index2VirtReg(index);
    if (assigned.getStackSlot(range) != llvm::VirtRegMap::NO_STACK_SLOT)
      slotOwners_[assigned.getStackSlot(range)] = assigned.getOriginal(range);
    if (assigned.hasPhys(range) && !registers.reg_nodbg_empty(range))
      pieces[assigned.getOriginal(range)].push_back(range);
  }
  for (const Victim &victim : std::exchange(unsettled_, {}))
    settle(assigned, victim, pieces[victim.origin]);

  result.spills.clear();
  result.score = {};
  spillsByAccess_.clear();
  for (const llvm::MachineBasicBlock &block : function_)
    for (const llvm::MachineInstr &instruction : block)
      if (!instruction.isMetaInstruction() && !instruction.isInlineAsm()) {
        addSpills(instruction);
        addToScore(assigned, instruction);
      }
}

// What is left in registers of the victim's range tells what happened to it.
void AllocationRecorder::settle(const llvm::VirtRegMap &assigned, const Victim &victim,
                                llvm::ArrayRef<llvm::Register> pieces) {
  LiveRange &range = result.evictions[victim.eviction].victims[victim.position];
  if (llvm::is_contained(pieces, victim.range)) {
    range.finalRegister = nameOf(assigned.getPhys(victim.range));
    return;
  }
  int64_t size = 0;
  int64_t kept = 0;
  for (const auto &[start, end] : victim.segments) {
    size += start.distance(end);
    for (const llvm::Register piece : pieces) {
      // One that cannot be spilled only leads from a reload to its use.
      const llvm::LiveInterval &left = intervals_.getInterval(piece);
      for (auto segment = left.find(start);
           left.isSpillable() && segment != left.end() && segment->start < end; ++segment)
        kept += std::max(start, segment->start).distance(std::min(end, segment->end));
    }
  }
  const bool isWhole = kept * 10 >= size * 9;
  if (assigned.getStackSlot(victim.origin) == llvm::VirtRegMap::NO_STACK_SLOT)
    range.fate = isWhole ? RangeFate::Split : RangeFate::Rematerialized;
  else
    range.fate = kept >= size ? RangeFate::Split
                 : kept > 0   ? RangeFate::PartlySpilled
                              : RangeFate::Spilled;
}

// Counts as -Rpass-missed=regalloc does, so an instruction that updates a slot is one reload.
void AllocationRecorder::addSpills(const llvm::MachineInstr &instruction) {
  const llvm::MachineFrameInfo &frame = function_.getFrameInfo();
  int slot = 0;
  const bool isLoad = instructions_.isLoadFromStackSlot(instruction, slot).isValid();
  if ((isLoad || instructions_.isStoreToStackSlot(instruction, slot)) &&
      frame.isSpillSlotObjectIndex(slot))
    return addSpill(instruction,
                    instruction.memoperands_empty() ? nullptr : instruction.memoperands().front(),
                    slot, isLoad, false);
  for (const bool isReload : {true, false}) {
    const size_t before = result.spills.size();
    for (const llvm::MachineMemOperand *access : instruction.memoperands())
      if (const auto *stack =
              llvm::dyn_cast_or_null<llvm::FixedStackPseudoSourceValue>(access->getPseudoValue());
          stack && (isReload ? access->isLoad() : access->isStore()) &&
          frame.isSpillSlotObjectIndex(stack->getFrameIndex()))
        addSpill(instruction, access, stack->getFrameIndex(), isReload, true);
    if (result.spills.size() > before)
      return;
  }
}

void AllocationRecorder::addSpill(const llvm::MachineInstr &instruction,
                                  const llvm::MachineMemOperand *access, int slot, bool isReload,
                                  bool isFolded) {
  const llvm::MachineBasicBlock *block = instruction.getParent();
  const llvm::Register origin = slotOwners_.lookup_or(
      slot, llvm::Register::index2VirtReg(function_.getRegInfo().getNumVirtRegs()));
  Spill spill = {
      isReload,
      isFolded,
      names_.valueOf(origin,
                     intervals_.getInstructionIndex(instruction).getRegSlot(/*EC=*/isReload)),
      names_.placeOf(locationNear(instruction, isReload)),
      frequencyOf(block),
      loopIndexes_.lookup_or(loops_.getLoopFor(block), none)};
  spill.block = block->getNumber();
  if (spill.place == none)
    spill.place = result.place;
  if (const uint32_t kind = pressure_.kindOf(origin); kind != none)
    spill.pressure =
        spill.loop == none ? pressure_.in(block)[kind] : result.loops[spill.loop].pressures[kind];
  if (std::vector<uint32_t> &calls = result.values[spill.value].calls; calls.empty())
    for (uint32_t call = 0; call < callSlots_.size(); ++call)
      if (names_.wasLiveAcross(origin, callSlots_[call]))
        calls.push_back(call);
  spillsByAccess_[access] = result.spills.size();
  result.spills.push_back(std::move(spill));
}

void AllocationRecorder::addToScore(const llvm::VirtRegMap &assigned,
                                    const llvm::MachineInstr &instruction) {
  const double frequency = frequencyOf(instruction.getParent());
  const auto physical = [&](const llvm::MachineOperand &operand) {
    const llvm::MCRegister whole = operand.getReg().isVirtual() ? assigned.getPhys(operand.getReg())
                                                                : operand.getReg().asMCReg();
    return whole && operand.getSubReg()
               ? assigned.getTargetRegInfo().getSubReg(whole, operand.getSubReg())
               : whole;
  };
  Score &score = result.score;
  if (instruction.isCopy()) {
    score.copies +=
        physical(instruction.getOperand(0)) == physical(instruction.getOperand(1)) ? 0 : frequency;
  } else if (instructions_.isTriviallyReMaterializable(instruction)) {
    (instruction.isAsCheapAsAMove() ? score.cheapRematerializations
                                    : score.otherRematerializations) += frequency;
  } else {
    score.loads += instruction.mayLoad() ? frequency : 0;
    score.stores += instruction.mayStore() ? frequency : 0;
  }
}

void AllocationRecorder::labelSpills() {
  static uint64_t serial = 0;
  for (llvm::MachineBasicBlock &block : function_)
    for (llvm::MachineInstr &instruction : block) {
      std::string indexes;
      for (const llvm::MachineMemOperand *access : instruction.memoperands())
        if (const auto spill = spillsByAccess_.find(access); spill != spillsByAccess_.end())
          indexes += text(".{0}", spill->second);
      if (!indexes.empty() && !instruction.getPreInstrSymbol())
        instruction.setPreInstrSymbol(function_,
                                      function_.getContext().getOrCreateSymbol(
                                          text("{0}{1}{2}", spillLabelPrefix, ++serial, indexes)));
    }
}

std::string AllocationRecorder::nameOf(llvm::MCRegister target) const {
  return function_.getSubtarget().getRegisterInfo()->getName(target);
}

} // namespace heatlens
