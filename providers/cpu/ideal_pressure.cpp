#include "providers/cpu/ideal_pressure.h"

#include <llvm/MCA/Support.h>

#include <cmath>

namespace heatlens {
namespace {

llvm::ArrayRef<unsigned> unitsOf(const llvm::MCProcResourceDesc &resource) {
  return {resource.SubUnitsIdxBegin, resource.SubUnitsIdxBegin ? resource.NumUnits : 0};
}

/// The model charges a group with the cycles of its members too. This gives each resource's own.
std::map<unsigned, float> ownCycles(const llvm::MCSubtargetInfo &cpu,
                                    const llvm::MCSchedClassDesc &schedulingClass) {
  const llvm::MCSchedModel &model = cpu.getSchedModel();
  llvm::SmallVector<uint64_t> masks(model.getNumProcResourceKinds());
  llvm::mca::computeProcResourceMasks(model, masks);
  std::vector uses(cpu.getWriteProcResBegin(&schedulingClass),
                   cpu.getWriteProcResEnd(&schedulingClass));
  std::ranges::sort(uses, {}, [&](const auto &use) {
    return std::pair(std::popcount(masks[use.ProcResourceIdx]), masks[use.ProcResourceIdx]);
  });

  std::map<unsigned, float> own;
  std::vector<float> charged(masks.size());
  for (const llvm::MCWriteProcResEntry &use : uses) {
    const auto units = unitsOf(*model.getProcResource(use.ProcResourceIdx));
    float cycles = use.ReleaseAtCycle;
    for (const unsigned unit : units)
      cycles -= charged[unit];
    if (cycles < 0.01F)
      continue;
    own[use.ProcResourceIdx] = std::round(cycles);
    charged[use.ProcResourceIdx] += cycles;
    for (const unsigned unit : units)
      charged[unit] += cycles / units.size();
  }
  return own;
}

void fillIdlest(std::vector<float> &pressure, std::vector<unsigned> units, float cycles) {
  std::ranges::sort(units, {}, [&](unsigned unit) { return pressure[unit]; });
  while (cycles > 0) {
    const auto idlest = llvm::ArrayRef(units).take_while(
        [&](unsigned unit) { return pressure[unit] == pressure[units[0]]; });
    const float nextLevel =
        idlest.size() < units.size() ? pressure[units[idlest.size()]] : INFINITY;
    const bool fits = cycles <= idlest.size() * (nextLevel - pressure[units[0]]);
    for (const unsigned unit : idlest)
      pressure[unit] = fits ? pressure[unit] + cycles / idlest.size() : nextLevel;
    // llvm-exegesis takes off the whole level and not the rise to it, and verdicts must equal its.
    cycles = fits ? 0 : cycles - idlest.size() * nextLevel;
  }
}

} // namespace

std::vector<float> idealPressure(const llvm::MCSubtargetInfo &cpu,
                                 const llvm::MCSchedClassDesc &schedulingClass) {
  std::vector<float> pressure(cpu.getSchedModel().getNumProcResourceKinds());
  for (const auto &[resource, cycles] : ownCycles(cpu, schedulingClass))
    if (const auto units = unitsOf(*cpu.getSchedModel().getProcResource(resource)); units.empty())
      pressure[resource] += cycles;
    else
      fillIdlest(pressure, units, cycles);
  // A counter may measure a group as a whole.
  for (unsigned resource = 1; resource < pressure.size(); ++resource)
    for (const unsigned unit : unitsOf(*cpu.getSchedModel().getProcResource(resource)))
      pressure[resource] += pressure[unit];
  return pressure;
}

} // namespace heatlens
