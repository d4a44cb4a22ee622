#include "providers/cpu/cpu_model.h"

#include "indexer/support/error.h"

#include <llvm/MCA/Pipeline.h>
#include <llvm/MCA/Stages/EntryStage.h>
#include <llvm/MCA/Stages/InstructionTables.h>

namespace heatlens {
namespace {

namespace mca = llvm::mca;

/// The model cannot know what is called, so it has only the call itself.
constexpr unsigned callLatency = 1;

// InstrBuilder prints a warning for its first call and its first return, and has no switch for
// that. An explicit instantiation may name private members.
void silence(mca::InstrBuilder &builder);
template <auto FirstCall, auto FirstReturn> struct Silencer {
  friend void silence(mca::InstrBuilder &builder) {
    builder.*FirstCall = builder.*FirstReturn = false;
  }
};
template struct Silencer<&mca::InstrBuilder::FirstCallInst, &mca::InstrBuilder::FirstReturnInst>;

template <typename Part>
std::unique_ptr<Part> targetsOrDefault(Part *targets, const McTarget &target) {
  return targets ? std::unique_ptr<Part>(targets)
                 : std::make_unique<Part>(*target.subtarget, *target.instructions);
}

} // namespace

const CpuModel &CpuModel::of(const std::string &triple, const std::string &cpu) {
  static std::mutex mutex;
  static std::map<std::pair<std::string, std::string>, CpuModel> models;
  const std::lock_guard lock(mutex);
  return models.try_emplace({triple, cpu}, triple, cpu).first->second;
}

CpuModel::CpuModel(const std::string &triple, const std::string &cpu)
    : target(triple, cpu), schedule(target.subtarget->getSchedModel()) {
  for (unsigned kind = 0; kind < schedule.getNumProcResourceKinds(); ++kind) {
    const llvm::MCProcResourceDesc &resource = *schedule.getProcResource(kind);
    firstColumns_.push_back(resources.size());
    for (unsigned unit = 0; unit < resource.NumUnits && !resource.SubUnitsIdxBegin; ++unit)
      resources.push_back(resource.NumUnits > 1 ? text("{0}.{1}", resource.Name, unit)
                                                : resource.Name);
  }
}

unsigned CpuModel::resolveClass(unsigned schedulingClass, const llvm::MCInst &instruction) const {
  while (schedulingClass && schedule.getSchedClassDesc(schedulingClass)->isVariant())
    schedulingClass = target.subtarget->resolveVariantSchedClass(
        schedulingClass, &instruction, target.instructions.get(), schedule.getProcessorID());
  return schedule.getSchedClassDesc(schedulingClass)->isValid() ? schedulingClass : 0;
}

size_t CpuModel::columnOf(const mca::ResourceRef &unit) const {
  return firstColumns_[unit.first] + llvm::countr_zero(unit.second);
}

InstructionReader::InstructionReader(const CpuModel &model)
    : model_(model),
      manager_(targetsOrDefault(model.target.target.createInstrumentManager(
                                    *model.target.subtarget, *model.target.instructions),
                                model.target)),
      finisher_(targetsOrDefault(model.target.target.createInstrPostProcess(
                                     *model.target.subtarget, *model.target.instructions),
                                 model.target)),
      builder_(*model.target.subtarget, *model.target.instructions, *model.target.registers,
               model.target.analysis.get(), *manager_, callLatency) {
  silence(builder_);
}

unsigned InstructionReader::read(const Instruction &instruction) {
  if (instruction.flow == Instruction::Flow::Invalid)
    return lastClass_ = 0;
  last_ = &instruction.code;
  for (mca::UniqueInstrument &instrument : manager_->createInstruments(*last_))
    instruments_[instrument->getDesc().str()] = std::move(instrument);
  active_.clear();
  for (const auto &[kind, instrument] : instruments_)
    active_.push_back(instrument.get());
  return lastClass_ = model_.resolveClass(
             manager_->getSchedClassID(*model_.target.instructions, *last_, active_), *last_);
}

std::unique_ptr<mca::Instruction> InstructionReader::lower() {
  auto lowered =
      lastClass_
          ? llvm::expectedToOptional(builder_.createInstruction(*last_, active_)).value_or(nullptr)
          : nullptr;
  if (lowered)
    finisher_->postProcessInstruction(*lowered, *last_);
  return lowered;
}

std::optional<InstructionCost> InstructionReader::cost() {
  const std::unique_ptr<mca::Instruction> lowered = lower();
  if (!lowered)
    return std::nullopt;
  PressureListener listener(model_);
  mca::InstructionTables tables(model_.schedule);
  tables.addListener(&listener);
  mca::InstRef reference(0, lowered.get());
  llvm::consumeError(tables.execute(reference));

  const llvm::MCSubtargetInfo &cpu = *model_.target.subtarget;
  const llvm::MCSchedClassDesc &described = *model_.schedule.getSchedClassDesc(lastClass_);
  return InstructionCost{
      described.NumMicroOps,
      llvm::MCSchedModel::computeInstrLatency(cpu, described) +
          llvm::MCSchedModel::getForwardingDelayCycles(cpu.getReadAdvanceEntries(described)),
      llvm::MCSchedModel::getReciprocalThroughput(cpu, described), std::move(listener.cycles)};
}

void PressureListener::onEvent(const mca::HWInstructionEvent &event) {
  if (event.Type == mca::HWInstructionEvent::Issued)
    for (const auto &[unit, taken] :
         static_cast<const mca::HWInstructionIssuedEvent &>(event).UsedResources)
      cycles[model_.columnOf(unit)] += double(taken);
}

} // namespace heatlens
