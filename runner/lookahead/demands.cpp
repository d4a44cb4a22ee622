#include "runner/lookahead/demands.h"

#include "indexer/binary/x86_address.h"
#include "indexer/binary/x86_registers.h"

#include <llvm/MC/MCInst.h>
#include <llvm/TargetParser/Host.h>

namespace heatlens {
namespace {

using llvm::StringRef;

constexpr const char *triple = "x86_64-unknown-linux-gnu";

std::string modelledCpu() {
  const std::string host = llvm::sys::getHostCPUName().str();
  return McTarget(triple).hasModelOf(host) ? host : "alderlake";
}

} // namespace

std::optional<uint8_t> slotOf(llvm::MCRegister name, const McTarget &target) {
  const llvm::MCRegisterInfo &registers = *target.registers;
  const StringRef stem = StringRef(registers.getName(name)).take_while(llvm::isUpper);
  if (llvm::is_contained({"XMM", "YMM", "ZMM"}, stem))
    return Demands::Vectors + registers.getEncodingValue(name) % 32;
  if (stem == "K")
    return Demands::Masks + registers.getEncodingValue(name) % 8;
  if (stem == "EFLAGS")
    return Demands::Flags;
  if (llvm::is_contained({"ST", "FP", "MM", "FPSW", "FPCW"}, stem))
    return Demands::X87;
  return x86::generalRegisterOf(name, registers);
}

DemandReader::DemandReader() : target_(triple, modelledCpu()) {}

Demands DemandReader::of(const llvm::MCInst &code) const {
  const llvm::MCInstrDesc &description = target_.instructions->get(code.getOpcode());
  const bool hasMemory = x86::firstMemoryOperand(description).has_value();
  Demands demands;
  demands.prefetches = target_.instructions->getName(code.getOpcode()).starts_with("PREFETCH");
  demands.loads = !demands.prefetches && (description.mayLoad() || description.isReturn());
  demands.stores = !demands.prefetches && description.mayStore();
  if (hasMemory)
    demands.width = x86::memoryWidthOf(printInstruction(*printer_, code, 0, *target_.subtarget));
  addRegisters(code, demands);
  addCosts(code, demands);
  return demands;
}

void DemandReader::addRegisters(const llvm::MCInst &code, Demands &demands) const {
  const llvm::MCInstrDesc &description = target_.instructions->get(code.getOpcode());
  const auto add = [&](llvm::MCRegister name, llvm::SmallVectorImpl<uint8_t> &slots) {
    const std::optional<uint8_t> slot = name ? slotOf(name, target_) : std::nullopt;
    // The core keeps track of the stack pointer as it decodes.
    if (slot && *slot != x86::RSP && !llvm::is_contained(slots, *slot))
      slots.push_back(*slot);
    demands.isVector |= slot && *slot >= Demands::Vectors && *slot != Demands::Flags;
  };
  const bool isAddress = target_.instructions->getName(code.getOpcode()).starts_with("LEA");
  const std::optional<unsigned> memory =
      isAddress ? std::nullopt : x86::firstMemoryOperand(description);
  for (const auto &[index, operand] : llvm::enumerate(code))
    if (operand.isReg() && !(memory && index - *memory < x86::AddressParts))
      add(operand.getReg(), index < description.getNumDefs() ? demands.results : demands.sources);
  for (const llvm::MCRegister name : description.implicit_uses())
    add(name, demands.sources);
  for (const llvm::MCRegister name : description.implicit_defs())
    add(name, demands.results);
  if (llvm::APInt ignored(code.getNumOperands() + 1, 0);
      target_.analysis->isDependencyBreaking(code, ignored, schedule_.getProcessorID()))
    llvm::erase_if(demands.sources, [](uint8_t slot) { return slot != Demands::Flags; });
}

void DemandReader::addCosts(const llvm::MCInst &code, Demands &demands) const {
  // Models give 100 cycles to what they know nothing of.
  constexpr int longestLatency = 40;
  constexpr unsigned mostMicroOps = 8;
  // Ports that come in larger groups are counted by what this machine is measured to do.
  constexpr unsigned mostScarceUnits = 2;
  const llvm::MCSubtargetInfo &subtarget = *target_.subtarget;
  const llvm::MCInstrDesc &description = target_.instructions->get(code.getOpcode());
  unsigned id = description.getSchedClass();
  while (id && schedule_.getSchedClassDesc(id)->isVariant())
    id = subtarget.resolveVariantSchedClass(id, &code, target_.instructions.get(),
                                            schedule_.getProcessorID());
  const llvm::MCSchedClassDesc &costs = *schedule_.getSchedClassDesc(id);
  demands.dispatch = 1.0F / float(schedule_.IssueWidth);
  if (!costs.isValid())
    return;

  int loadLatency = demands.loads ? int(schedule_.LoadLatency) : 0;
  for (const llvm::MCReadAdvanceEntry &advance : subtarget.getReadAdvanceEntries(costs))
    loadLatency = std::max(loadLatency, demands.loads ? advance.Cycles : 0);
  const StringRef name = target_.instructions->getName(code.getOpcode());
  const bool onlyMoves =
      !demands.isVector && (name.starts_with("MOV") || name.starts_with("PUSH") ||
                            name.starts_with("POP64") || name.starts_with("NOOP"));
  const bool steers = description.isBranch() || description.isCall() || description.isReturn();
  const int latency = llvm::MCSchedModel::computeInstrLatency(subtarget, costs) - loadLatency;
  if (steers || (demands.loads && demands.stores))
    demands.latency = 1;
  else if (description.isMoveReg() || (onlyMoves && (demands.loads || demands.stores)))
    demands.latency = 0;
  else
    demands.latency = float(std::clamp(latency, demands.sources.empty() ? 0 : 1, longestLatency));
  // A conditional branch goes through the core as one with its comparison.
  demands.dispatch *= description.isConditionalBranch() ? 0
                      : steers || onlyMoves
                          ? 1
                          : float(std::clamp<unsigned>(costs.NumMicroOps, 1, mostMicroOps));

  if (!demands.isVector && !onlyMoves && !steers)
    demands.ports.push_back({Demands::integerPorts, 1});
  if (steers || (onlyMoves && !demands.stores))
    return;
  for (const llvm::MCWriteProcResEntry &use : llvm::make_range(
           subtarget.getWriteProcResBegin(&costs), subtarget.getWriteProcResEnd(&costs)))
    if (const unsigned units = schedule_.getProcResource(use.ProcResourceIdx)->NumUnits;
        use.ReleaseAtCycle > 0 && (units <= mostScarceUnits || demands.isVector))
      demands.ports.push_back(
          {uint8_t(use.ProcResourceIdx),
           float(std::min<int>(use.ReleaseAtCycle, onlyMoves ? 1 : longestLatency)) /
               float(units)});
}

} // namespace heatlens
