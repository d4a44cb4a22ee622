#pragma once

#include "indexer/binary/disassembly.h"
#include "indexer/binary/mc_target.h"
#include "providers/cpu/costs.h"

#include <llvm/MCA/CustomBehaviour.h>
#include <llvm/MCA/HWEventListener.h>
#include <llvm/MCA/InstrBuilder.h>

namespace heatlens {

/// One CPU's scheduling model, through LLVM's MCA library. Any thread may use it.
class CpuModel {
public:
  /// Models are kept for the life of the process. Throws if LLVM has none.
  static const CpuModel &of(const std::string &triple, const std::string &cpu);
  CpuModel(const std::string &triple, const std::string &cpu);

  const McTarget target;
  const llvm::MCSchedModel &schedule;
  /// The units of all resources that are not groups.
  std::vector<std::string> resources;

  /// With variants resolved. 0 if the model lacks the instruction.
  unsigned resolveClass(unsigned schedulingClass, const llvm::MCInst &instruction) const;
  /// The index in `resources` of what an event names.
  size_t columnOf(const llvm::mca::ResourceRef &unit) const;

private:
  std::vector<size_t> firstColumns_;
};

/// Turns instructions into MCA's, in the order of the code: on RISC-V, what a vector instruction
/// costs depends on the last vsetvli.
class InstructionReader {
public:
  explicit InstructionReader(const CpuModel &model);

  /// Call it for each instruction in turn. 0 if the model lacks it.
  unsigned read(const Instruction &instruction);
  /// These are about the instruction that was read last. Null or empty if the model lacks it.
  std::unique_ptr<llvm::mca::Instruction> lower();
  std::optional<InstructionCost> cost();

private:
  const CpuModel &model_;
  std::unique_ptr<llvm::mca::InstrumentManager> manager_;
  std::unique_ptr<llvm::mca::InstrPostProcess> finisher_;
  llvm::mca::InstrBuilder builder_;
  std::map<std::string, llvm::mca::UniqueInstrument> instruments_;
  llvm::SmallVector<llvm::mca::Instrument *> active_;
  const llvm::MCInst *last_ = nullptr;
  unsigned lastClass_ = 0;
};

/// Adds up the cycles that issued instructions take of each resource.
class PressureListener final : public llvm::mca::HWEventListener {
public:
  explicit PressureListener(const CpuModel &model)
      : cycles(model.resources.size()), model_(model) {}

  using HWEventListener::onEvent;
  void onEvent(const llvm::mca::HWInstructionEvent &event) override;

  std::vector<double> cycles;

private:
  const CpuModel &model_;
};

} // namespace heatlens
