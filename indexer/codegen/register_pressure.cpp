#include "indexer/codegen/register_pressure.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>

namespace heatlens {

RegisterPressure::RegisterPressure(const llvm::MachineFunction &function,
                                   const llvm::LiveIntervals &intervals) {
  findKinds(function);
  struct Edge {
    llvm::SlotIndex when;
    int change;
    uint32_t kind;
  };
  std::vector<Edge> edges;
  for (const auto &[origin, kind] : kinds_)
    for (const auto &segment : intervals.getInterval(origin))
      llvm::append_values(edges, Edge{segment.start, 1, kind}, Edge{segment.end, -1, kind});
  std::ranges::sort(edges, std::less(),
                    [](const Edge &edge) { return std::pair(edge.when, edge.change); });

  llvm::SmallVector<uint32_t, 2> live(empty_.size());
  auto edge = edges.begin();
  for (const llvm::MachineBasicBlock &block : function) {
    for (; edge != edges.end() && edge->when <= intervals.getMBBStartIdx(&block); ++edge)
      live[edge->kind] += edge->change;
    auto &most = mostLive_[&block] = live;
    for (; edge != edges.end() && edge->when < intervals.getMBBEndIdx(&block); ++edge)
      most[edge->kind] = std::max(most[edge->kind], live[edge->kind] += edge->change);
  }
}

void RegisterPressure::findKinds(const llvm::MachineFunction &function) {
  const llvm::MachineRegisterInfo &registers = function.getRegInfo();
  const llvm::TargetRegisterInfo &target = *function.getSubtarget().getRegisterInfo();
  // A register stands for all that start with the same unit, as RAX does for EAX and AL.
  const auto unitsOf = [&](const llvm::TargetRegisterClass &members) {
    llvm::BitVector units(target.getNumRegUnits());
    for (const llvm::MCPhysReg member : members.getRawAllocationOrder(function))
      if (!registers.isReserved(member))
        units.set(unsigned(*target.regunits(member).begin()));
    return units;
  };
  std::vector<llvm::BitVector> units = {unitsOf(*target.getPointerRegClass())};
  empty_ = {{"general"}};
  llvm::DenseMap<const llvm::TargetRegisterClass *, uint32_t> classKinds;
  for (unsigned index = 0; index < registers.getNumVirtRegs(); ++index) {
    const auto origin = llvm::Register::index2VirtReg(index);
    if (registers.reg_nodbg_empty(origin))
      continue;
    const llvm::TargetRegisterClass *members = registers.getRegClass(origin);
    const auto [known, isNew] = classKinds.try_emplace(members);
    if (isNew) {
      const llvm::BitVector own = unitsOf(*target.getLargestLegalSuperClass(members, function));
      known->second =
          llvm::find_if(units, [&](const llvm::BitVector &kind) { return kind.anyCommon(own); }) -
          units.begin();
      if (known->second == units.size()) {
        units.push_back(own);
        const bool isMask =
            llvm::MVT(*target.legalclasstypes_begin(*members)).getScalarType() == llvm::MVT::i1;
        empty_.push_back({isMask ? "mask" : "floating-point or vector"});
      }
      // AH and its kin would count as registers of their own.
      if (known->second > 0)
        units[known->second] |= own;
    }
    kinds_[origin] = known->second;
  }
  for (size_t kind = 0; kind < units.size(); ++kind)
    empty_[kind].available = units[kind].count();
}

std::vector<Pressure>
RegisterPressure::in(llvm::ArrayRef<const llvm::MachineBasicBlock *> blocks) const {
  std::vector<Pressure> pressures = empty_;
  for (const llvm::MachineBasicBlock *block : blocks)
    for (const auto &[pressure, live] : llvm::zip(pressures, mostLive_.lookup(block)))
      pressure.live = std::max(pressure.live, live);
  return pressures;
}

} // namespace heatlens
