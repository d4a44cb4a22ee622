#pragma once

#include "indexer/codegen/allocation.h"

#include <llvm/CodeGen/LiveIntervals.h>
#include <llvm/CodeGen/MachineLoopInfo.h>

namespace heatlens {

/// How many values compete for registers before allocation. Register classes that share registers
/// count as one kind.
class RegisterPressure {
public:
  RegisterPressure(const llvm::MachineFunction &function, const llvm::LiveIntervals &intervals);

  /// One entry for each kind.
  std::vector<Pressure> in(llvm::ArrayRef<const llvm::MachineBasicBlock *> blocks) const;
  /// An index into those entries, or none.
  uint32_t kindOf(llvm::Register origin) const { return kinds_.lookup_or(origin, none); }

private:
  void findKinds(const llvm::MachineFunction &function);

  std::vector<Pressure> empty_;
  llvm::DenseMap<llvm::Register, uint32_t> kinds_;
  llvm::DenseMap<const llvm::MachineBasicBlock *, llvm::SmallVector<uint32_t, 2>> mostLive_;
};

} // namespace heatlens
