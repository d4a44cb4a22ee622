#include "indexer/codegen/allocation_passes.h"

#include "indexer/codegen/allocation_recorder.h"
#include "indexer/jobs/process.h"
#include "indexer/support/archive.h"
#include "indexer/support/files.h"
#include "indexer/support/output_file.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/CodeGen/LiveRegMatrix.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/RegAllocEvictionAdvisor.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include "indexer/codegen/block_tracker.h"
#include "indexer/codegen/eviction_policy.h"
#include <sys/wait.h>
#include <unistd.h>

namespace heatlens {
namespace {

/// LLVM makes passes without arguments, so they share this.
struct PassState {
  CompiledUnit *unit = nullptr;
  UnitMap *files = nullptr;
  Replay replay;
  std::optional<AllocationRecorder> function;
  /// Only for the function of a replay.
  std::optional<BlockTracker> blocks;
  /// In the child process of a candidate.
  const std::vector<double> *candidate = nullptr;
  /// In the child process of a trial or a candidate: where its result goes.
  OutputFile *trialOutput = nullptr;

  /// Forks for each trial of this kind at this point, and waits for it. A child gets its trial,
  /// and goes on from the very same state of the allocator. The parent gets null.
  const Trial *forkTrials(llvm::function_ref<bool(const Trial &)> startsHere) const;
  /// The same for the candidates.
  void forkCandidates();
  std::vector<double> weightsFor(llvm::StringRef name) const;
} recording;

/// Returns true in the child. The parent waits for it, and takes its result if it succeeds.
template <typename Result> bool forkFor(Result &result) {
  std::unique_ptr<OutputFile> output(new OutputFile(OutputFile::inMemory()));
  const pid_t child = ::fork();
  if (child == 0) {
    enterWorker();
    recording.trialOutput = output.release();
    return true;
  }
  if (int status = 0; child > 0 && ::waitpid(child, &status, 0) == child && status == 0)
    result = unpacked<Result>(readFile(output->temporaryPath()));
  return false;
}

void PassState::forkCandidates() {
  for (auto [weights, result] : llvm::zip(replay.candidates, unit->candidates))
    if (forkFor(result)) {
      candidate = &weights;
      function.reset();
      return;
    }
}

std::vector<double> PassState::weightsFor(llvm::StringRef name) const {
  const auto found =
      std::ranges::find(replay.policies, name.ltrim('\1'), &FunctionPolicy::function);
  return candidate                        ? *candidate
         : found == replay.policies.end() ? std::vector<double>()
                                          : found->weights;
}

const Trial *PassState::forkTrials(llvm::function_ref<bool(const Trial &)> startsHere) const {
  for (size_t index = 0;
       index < replay.trials.size() && !trialOutput && function->result.name == replay.function;
       ++index) {
    if (startsHere(replay.trials[index]) && forkFor(unit->trials[index]))
      return &replay.trials[index];
  }
  return nullptr;
}

/// Leaves every decision to LLVM's own advisor or to a policy, and notes who loses by it.
class WatchingAdvisor final : public llvm::RegAllocEvictionAdvisor {
public:
  WatchingAdvisor(const llvm::MachineFunction &function, const llvm::RAGreedy &allocator,
                  const llvm::MachineBlockFrequencyInfo &frequencies,
                  const llvm::MachineLoopInfo &loops)
      : RegAllocEvictionAdvisor(function, allocator),
        real_(makePolicyAdvisor(function, allocator, frequencies, loops,
                                recording.weightsFor(function.getName()))) {}

  llvm::MCRegister tryFindEvictionCandidate(const llvm::LiveInterval &winner,
                                            const llvm::AllocationOrder &order, uint8_t costLimit,
                                            const llvm::SmallVirtRegSet &fixed) const override {
    llvm::MCRegister target = real_->tryFindEvictionCandidate(winner, order, costLimit, fixed);
    if (const Trial *trial = trialOf(winner, target)) {
      llvm::SmallVirtRegSet kept = fixed;
      for (const llvm::LiveInterval *victim : victimsOf(winner, target))
        kept.insert(victim->reg());
      target = trial->kind == Trial::Kind::Refuse
                   ? llvm::MCRegister()
                   : real_->tryFindEvictionCandidate(winner, order, costLimit, kept);
      if (!target && !winner.isSpillable())
        ::_exit(1);
    }
    record(winner, target, false);
    return target;
  }

  bool canEvictHintInterference(const llvm::LiveInterval &winner, llvm::MCRegister target,
                                const llvm::SmallVirtRegSet &fixed) const override {
    const bool evicts =
        real_->canEvictHintInterference(winner, target, fixed) && !trialOf(winner, target);
    if (evicts)
      record(winner, target, true);
    return evicts;
  }

private:
  llvm::SmallVector<const llvm::LiveInterval *> victimsOf(const llvm::LiveInterval &winner,
                                                          llvm::MCRegister target) const {
    llvm::SmallSetVector<const llvm::LiveInterval *, 4> victims;
    if (target && recording.function)
      for (const llvm::MCRegUnit unit : TRI->regunits(target))
        victims.insert_range(Matrix->query(winner, unit).interferingVRegs());
    return {victims.begin(), victims.end()};
  }

  const Trial *trialOf(const llvm::LiveInterval &winner, llvm::MCRegister target) const {
    if (recording.replay.trials.empty() || victimsOf(winner, target).empty())
      return nullptr;
    return recording.forkTrials([](const Trial &trial) {
      return trial.eviction == recording.function->result.evictions.size();
    });
  }

  void record(const llvm::LiveInterval &winner, llvm::MCRegister target, bool isForHint) const {
    if (const auto victims = victimsOf(winner, target); !victims.empty())
      recording.function->addEviction(*VRM, winner, target, victims, isForHint);
  }

  std::unique_ptr<const llvm::RegAllocEvictionAdvisor> real_;
};

enum class Stage { BeforeAllocation, AfterAllocation, BeforeLayout, BeforeEmission };

template <Stage When> class Watcher final : public llvm::MachineFunctionPass {
public:
  Watcher() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(llvm::AnalysisUsage &usage) const override {
    usage.setPreservesAll();
    // Requiring them after allocation too keeps the recorder's references alive until then.
    if (When <= Stage::AfterAllocation)
      usage.addRequired<llvm::LiveIntervalsWrapperPass>()
          .template addRequired<llvm::MachineLoopInfoWrapperPass>()
          .template addRequired<llvm::MachineBlockFrequencyInfoWrapperPass>();
    if (When == Stage::AfterAllocation)
      usage.addRequired<llvm::VirtRegMapWrapperLegacy>();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(llvm::MachineFunction &function) override {
    if (When == Stage::BeforeAllocation)
      start(function);
    else if (recording.candidate && recording.blocks)
      followCandidate(function);
    else if (recording.function && When == Stage::AfterAllocation)
      recording.function->readOutcome(getAnalysis<llvm::VirtRegMapWrapperLegacy>().getVRM());
    else if (recording.function && When == Stage::BeforeEmission)
      finish();
    return false;
  }

  static inline char ID = 0; // NOLINT(readability-identifier-naming): LLVM looks for this name.

private:
  void start(llvm::MachineFunction &function) {
    llvm::LiveIntervals &intervals = getAnalysis<llvm::LiveIntervalsWrapperPass>().getLIS();
    recording.function.emplace(
        function, intervals, getAnalysis<llvm::MachineLoopInfoWrapperPass>().getLI(),
        getAnalysis<llvm::MachineBlockFrequencyInfoWrapperPass>().getMBFI(), *recording.files);
    recording.blocks.reset();
    if (recording.function->result.name == recording.replay.function) {
      recording.function->result.successors = recording.blocks.emplace(function).successors();
      recording.forkCandidates();
    }
    const Trial *trial = recording.forkTrials(
        [](const Trial &trial) { return trial.kind == Trial::Kind::FreeCalls; });
    if (!trial)
      return;
    static const std::vector<uint32_t> preservesAll(1024, UINT32_MAX);
    for (const uint32_t call : trial->calls)
      if (call < intervals.getRegMaskBits().size())
        const_cast<const uint32_t *&>(intervals.getRegMaskBits()[call]) = preservesAll.data();
  }

  static void followCandidate(const llvm::MachineFunction &function) {
    if (When != Stage::AfterAllocation && !function.verify(nullptr, nullptr, &llvm::nulls(), false))
      ::_exit(1);
    if (When == Stage::BeforeLayout)
      recording.blocks->markOrigins();
    if (When == Stage::BeforeEmission) {
      recording.trialOutput->append(packed(recording.blocks->finalBlocks()));
      ::_exit(0);
    }
  }

  static void finish() {
    if (recording.trialOutput) {
      recording.trialOutput->append(packed(recording.function->result));
      ::_exit(0);
    }
    if (recording.replay.candidates.empty())
      recording.function->labelSpills();
    else if (recording.blocks)
      recording.blocks->labelFinalBlocks();
    recording.unit->functions.push_back(std::move(recording.function->result));
    recording.function.reset();
  }
};

/// A pass that is inserted by its id is made anew each time, as it must be after each allocator.
template <Stage When>
void insertAfter(llvm::TargetPassConfig &config, char &predecessor, const char *name) {
  static const llvm::RegisterPass<Watcher<When>> registered(name, name);
  config.insertPass(&predecessor, &Watcher<When>::ID);
}

void addPasses(llvm::TargetMachine &machine, llvm::PassManagerBase &passes,
               llvm::TargetPassConfig *config) {
  if (machine.getOptLevel() == llvm::CodeGenOptLevel::None)
    return;
  passes.add(makeAdvisorAnalysis(
      [](const auto &...parts) -> std::unique_ptr<llvm::RegAllocEvictionAdvisor> {
        return std::make_unique<WatchingAdvisor>(parts...);
      }));
  insertAfter<Stage::BeforeAllocation>(*config, llvm::MachineSchedulerID, "heatlens-names");
  insertAfter<Stage::AfterAllocation>(*config, llvm::RAGreedyLegacyID, "heatlens-outcome");
  insertAfter<Stage::BeforeLayout>(*config, llvm::PrologEpilogCodeInserterID, "heatlens-origins");
  insertAfter<Stage::BeforeEmission>(*config, llvm::StackMapLivenessID, "heatlens-labels");
}

} // namespace

AllocationPasses::AllocationPasses(CompiledUnit &unit, UnitMap &files, const Replay &replay)
    : callback_(addPasses) {
  recording.unit = &unit;
  recording.files = &files;
  recording.replay = replay;
  unit.trials.resize(replay.trials.size());
  unit.candidates.resize(replay.candidates.size());
}

} // namespace heatlens
