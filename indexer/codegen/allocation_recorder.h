#pragma once

#include "indexer/codegen/register_pressure.h"
#include "indexer/codegen/value_names.h"

#include <llvm/CodeGen/MachineBlockFrequencyInfo.h>
#include <llvm/CodeGen/VirtRegMap.h>

namespace heatlens {

/// Watches one function through register allocation. The methods are in the order of their calls.
class AllocationRecorder {
public:
  AllocationRecorder(llvm::MachineFunction &function, llvm::LiveIntervals &intervals,
                     const llvm::MachineLoopInfo &loops,
                     const llvm::MachineBlockFrequencyInfo &frequencies, UnitMap &files);

  void addEviction(const llvm::VirtRegMap &assigned, const llvm::LiveInterval &winner,
                   llvm::MCRegister target, llvm::ArrayRef<const llvm::LiveInterval *> victims,
                   bool isForHint);
  /// Some targets allocate one kind of register after another, and then this runs after each.
  void readOutcome(const llvm::VirtRegMap &assigned);
  /// Call it when no pass is left that a label could hinder.
  void labelSpills();

  FunctionAllocation result;

private:
  struct Victim {
    size_t eviction;
    size_t position;
    llvm::Register range;
    llvm::Register origin;
    std::vector<std::pair<llvm::SlotIndex, llvm::SlotIndex>> segments;
  };

  void addLoops(const llvm::MachineLoopInfo &loops);
  void addCalls();
  LiveRange describe(const llvm::VirtRegMap &assigned, const llvm::LiveInterval &range);
  void settle(const llvm::VirtRegMap &assigned, const Victim &victim,
              llvm::ArrayRef<llvm::Register> pieces);
  void addSpills(const llvm::MachineInstr &instruction);
  void addSpill(const llvm::MachineInstr &instruction, const llvm::MachineMemOperand *access,
                int slot, bool isReload, bool isFolded);
  void addToScore(const llvm::VirtRegMap &assigned, const llvm::MachineInstr &instruction);
  double frequencyOf(const llvm::MachineBasicBlock *block) const {
    return frequencies_.getBlockFreqRelativeToEntryBlock(block);
  }
  std::string nameOf(llvm::MCRegister target) const;

  llvm::MachineFunction &function_;
  const llvm::LiveIntervals &intervals_;
  const llvm::MachineLoopInfo &loops_;
  const llvm::MachineBlockFrequencyInfo &frequencies_;
  const llvm::TargetInstrInfo &instructions_;
  ValueNamer names_;
  const RegisterPressure pressure_;
  llvm::DenseMap<const llvm::MachineLoop *, uint32_t> loopIndexes_;
  std::vector<llvm::SlotIndex> callSlots_;
  std::vector<Victim> unsettled_;
  llvm::DenseMap<int, llvm::Register> slotOwners_;
  /// Later passes move, copy and merge instructions, and their memory operands go with them.
  llvm::DenseMap<const llvm::MachineMemOperand *, uint32_t> spillsByAccess_;
};

} // namespace heatlens
