#include "indexer/codegen/eviction_policy.h"

#include <llvm/CodeGen/CalcSpillWeights.h>
#include <llvm/CodeGen/LiveIntervals.h>
#include <llvm/CodeGen/LiveRegMatrix.h>
#include <llvm/CodeGen/MachineBlockFrequencyInfo.h>
#include <llvm/CodeGen/MachineLoopInfo.h>
#include <llvm/CodeGen/RegisterClassInfo.h>
#include <llvm/CodeGen/VirtRegMap.h>
#include <llvm/IR/Module.h>

#include <cmath>

namespace heatlens {
namespace {

class PolicyAdvisor final : public llvm::RegAllocEvictionAdvisor {
public:
  PolicyAdvisor(const llvm::MachineFunction &function, const llvm::RAGreedy &allocator,
                const llvm::MachineBlockFrequencyInfo &frequencies,
                const llvm::MachineLoopInfo &loops, std::vector<double> weights)
      : RegAllocEvictionAdvisor(function, allocator), meter_{function, *LIS, loops, frequencies},
        weights_(std::move(weights)),
        real_(std::make_unique<llvm::DefaultEvictionAdvisor>(function, allocator)) {}

  llvm::MCRegister tryFindEvictionCandidate(const llvm::LiveInterval &asker,
                                            const llvm::AllocationOrder &order, uint8_t costLimit,
                                            const llvm::SmallVirtRegSet &fixed) const override {
    const Originals originals =
        scaleWeights(asker, RegClassInfo.getOrder(MRI->getRegClass(asker.reg())));
    const llvm::MCRegister target = real_->tryFindEvictionCandidate(asker, order, costLimit, fixed);
    restore(originals);
    return target;
  }

  bool canEvictHintInterference(const llvm::LiveInterval &asker, llvm::MCRegister target,
                                const llvm::SmallVirtRegSet &fixed) const override {
    const Originals originals = scaleWeights(asker, llvm::MCPhysReg(target.id()));
    const bool evicts = real_->canEvictHintInterference(asker, target, fixed);
    restore(originals);
    return evicts;
  }

private:
  using Originals = llvm::SmallDenseMap<llvm::Register, float, 32>;

  Originals scaleWeights(const llvm::LiveInterval &asker,
                         llvm::ArrayRef<llvm::MCPhysReg> targets) const {
    // The default advisor gives up on a register with this many.
    constexpr unsigned mostInterferences = 10;
    Originals originals;
    const auto scale = [&](const llvm::LiveInterval &range) {
      if (range.isSpillable() && originals.try_emplace(range.reg(), range.weight()).second)
        LIS->getInterval(range.reg()).setWeight(scaledWeight(range, &range == &asker));
    };
    scale(asker);
    for (const llvm::MCPhysReg target : targets)
      for (const llvm::MCRegUnit unit : TRI->regunits(target))
        for (const llvm::LiveInterval *range :
             Matrix->query(asker, unit).interferingVRegs(mostInterferences))
          scale(*range);
    return originals;
  }

  void restore(const Originals &originals) const {
    for (const auto &[name, weight] : originals)
      LIS->getInterval(name).setWeight(weight);
  }

  float scaledWeight(const llvm::LiveInterval &range, bool asks) const {
    const auto [known, isNew] = features_.try_emplace(range.reg());
    if (isNew)
      known->second = meter_.measure(range, *VRM);
    const RangeFeatures &of = known->second;
    const auto sizeOf = [](double frequency) { return std::log(0.1 + frequency); };
    // In the order of policyFeatures.
    const std::array<double, policyFeatures.size()> values = {
        std::log(1e-9 + range.weight()),
        sizeOf(of.reads),
        sizeOf(of.writes),
        sizeOf(of.readWrites),
        sizeOf(of.inductionUpdates),
        sizeOf(of.hintWeight),
        sizeOf(of.startFrequency),
        sizeOf(of.endFrequency),
        sizeOf(of.hottestFrequency),
        sizeOf(of.size),
        sizeOf(of.definitionsAndUses),
        double(of.isRematerializable),
        double(LIS->intervalIsInOneMBB(range) != nullptr),
        double(asks)};
    double exponent = 0;
    for (const auto [weight, value] : llvm::zip(weights_, values))
      exponent += weight * value;
    // An infinite weight would make it unspillable.
    return float(std::min(1e30, range.weight() * std::exp(std::clamp(exponent, -60.0, 60.0))));
  }

  const RangeMeter meter_;
  const std::vector<double> weights_;
  const std::unique_ptr<const llvm::RegAllocEvictionAdvisor> real_;
  mutable llvm::DenseMap<llvm::Register, RangeFeatures> features_;
};

class AdvisorAnalysis final : public llvm::RegAllocEvictionAdvisorAnalysisLegacy {
public:
  explicit AdvisorAnalysis(AdvisorMaker make)
      : RegAllocEvictionAdvisorAnalysisLegacy(AdvisorMode::Default), make_(make) {}

private:
  struct OwnProvider final : llvm::RegAllocEvictionAdvisorProvider {
    OwnProvider(llvm::LLVMContext &context, AdvisorMaker make)
        : RegAllocEvictionAdvisorProvider(AdvisorMode::Default, context), make(make) {}
    std::unique_ptr<llvm::RegAllocEvictionAdvisor>
    getAdvisor(const llvm::MachineFunction &function, const llvm::RAGreedy &allocator,
               llvm::MachineBlockFrequencyInfo *frequencies,
               llvm::MachineLoopInfo *loops) override {
      return make(function, allocator, *frequencies, *loops);
    }

    AdvisorMaker make;
  };

  bool doInitialization(llvm::Module &module) override {
    Provider = std::make_unique<OwnProvider>(module.getContext(), make_);
    return false;
  }

  const AdvisorMaker make_;
};

} // namespace

RangeFeatures RangeMeter::measure(const llvm::LiveInterval &range,
                                  const llvm::VirtRegMap &assigned) const {
  const llvm::MachineRegisterInfo &registers = function.getRegInfo();
  const llvm::TargetRegisterInfo &target = *function.getSubtarget().getRegisterInfo();
  const auto frequencyOf = [&](const llvm::MachineBasicBlock *block) {
    return frequencies.getBlockFreqRelativeToEntryBlock(block);
  };
  RangeFeatures features;
  llvm::SmallPtrSet<const llvm::MachineInstr *, 16> seen;
  for (const llvm::MachineInstr &user : registers.reg_nodbg_instructions(range.reg())) {
    if (user.isIdentityCopy() || user.isImplicitDef() || !seen.insert(&user).second)
      continue;
    const llvm::MachineBasicBlock *block = user.getParent();
    const double frequency = frequencyOf(block);
    const auto [reads, writes] = user.readsWritesVirtualRegister(range.reg());
    (reads && writes ? features.readWrites
     : writes        ? features.writes
                     : features.reads) += frequency;
    features.hottestFrequency = std::max(features.hottestFrequency, frequency);
    if (const llvm::MachineLoop *loop = loops.getLoopFor(block);
        writes && loop && loop->isLoopExiting(block) && intervals.isLiveOutOfMBB(range, block))
      features.inductionUpdates += frequency;
    if (user.isCopy() && llvm::VirtRegAuxInfo::copyHint(&user, range.reg(), target, registers))
      features.hintWeight += frequency;
  }
  features.definitionsAndUses = seen.size();
  if (range.empty())
    return features;
  features.brokenHints = assigned.hasPhys(range.reg()) && assigned.hasPreferredPhys(range.reg());
  features.startFrequency = frequencyOf(intervals.getMBBFromIndex(range.beginIndex()));
  features.endFrequency = frequencyOf(intervals.getMBBFromIndex(range.endIndex().getPrevSlot()));
  features.size = llvm::divideCeil(range.getSize(), unsigned(llvm::SlotIndex::InstrDist));
  features.isRematerializable = llvm::VirtRegAuxInfo::isRematerializable(
      range, intervals, assigned, registers, *function.getSubtarget().getInstrInfo());
  return features;
}

std::unique_ptr<llvm::RegAllocEvictionAdvisor>
makePolicyAdvisor(const llvm::MachineFunction &function, const llvm::RAGreedy &allocator,
                  const llvm::MachineBlockFrequencyInfo &frequencies,
                  const llvm::MachineLoopInfo &loops, std::vector<double> weights) {
  if (weights.empty())
    return std::make_unique<llvm::DefaultEvictionAdvisor>(function, allocator);
  return std::make_unique<PolicyAdvisor>(function, allocator, frequencies, loops,
                                         std::move(weights));
}

llvm::Pass *makeAdvisorAnalysis(AdvisorMaker make) { return new AdvisorAnalysis(make); }

} // namespace heatlens
