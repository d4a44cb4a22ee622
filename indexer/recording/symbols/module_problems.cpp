#include "indexer/recording/symbols/module_problems.h"

#include "indexer/binary/debuginfod.h"
#include "indexer/jobs/store.h"
#include "indexer/names/names.h"
#include "indexer/support/files.h"
#include "indexer/support/units.h"

namespace heatlens {
namespace {

using enum Problem::Severity;
using Code = Problem::Code;

/// Empty if the file at the recorded path is the recorded build.
std::optional<Problem> mismatchOf(const RecordedModule &module) {
  const std::optional<std::string> id = buildIdOf(module.path);
  if (!id)
    return Problem::info(Code::ModuleGone, module.path);
  if (module.buildId.empty() || isSameBuildId(*id, module.buildId))
    return std::nullopt;
  return Problem::info(Code::OtherBuildId, module.path, *id, module.buildId);
}

bool isLibrary(llvm::StringRef path) { return llvm::sys::path::filename(path).contains(".so"); }

class Explainer {
public:
  Explainer(const std::string &recording, llvm::ArrayRef<ModuleOutcome> outcomes, StackSet &set)
      : recording_(recording), outcomes_(outcomes), modules_(set.recording.modules),
        problems_(set.recording.problems), unplaced_(modules_.size()) {
    std::vector<uint64_t> weights(set.addresses.size());
    for (const auto &[stack, weight] : set.stacks)
      addCount(weights[stack.front()], weight);
    for (const auto &[address, weight] : llvm::zip(set.addresses, weights)) {
      if (weight == 0)
        continue;
      addCount(total_, weight);
      const llvm::StringRef function =
          address.frames.empty() ? address.hint : address.frames.back().function;
      if ((address.frames.empty() || address.frames.front().file == none) &&
          !stemOf(function).ends_with("@plt"))
        addCount(unplaced_[address.module][function], weight);
      if (foldedNames(function).size() > 1)
        addCount(folded_[function], weight);
    }
  }

  void explain(uint32_t id, const std::string &given) {
    const RecordedModule &module = modules_[id];
    const ModuleOutcome &outcome = outcomes_[id];
    if (!outcome.isNeeded || module.path.starts_with("(") || module.path.starts_with("["))
      return;
    if (!outcome.fitsHints)
      return refuse(module, Problem::info(Code::FunctionsMoved, outcome.build.program));
    if (outcome.build.program.empty()) {
      const Problem cause =
          mismatchOf(module).value_or(Problem::info(Code::OtherBuild, module.path));
      return cause.code == Code::ModuleGone ? lose(module, cause) : refuse(module, cause);
    }
    if (module.path != given && (module.weight > 0 || !isSystemFile(module.path)))
      if (const std::optional<Problem> doubt = doubtAbout(recording_, module, outcome.build))
        problems_.push_back(*doubt);
    explainLines(module, outcome, unplaced_[id]);
  }

  void explainFolding() {
    const auto heaviest = llvm::max_element(folded_, llvm::less_second());
    if (heaviest != folded_.end() && heaviest->second > total_ / 100)
      problems_.push_back(Problem::warning(Code::FunctionsFolded, displayNameOf(heaviest->first)));
  }

private:
  using Weights = std::map<llvm::StringRef, uint64_t>;

  double shareOf(uint64_t weight) const { return double(weight) / double(total_); }
  bool isHeavy(uint64_t weight) const { return weight > total_ / 10; }

  void refuse(const RecordedModule &module, const Problem &cause) {
    const bool hasOtherCode = llvm::any_of(llvm::zip(modules_, outcomes_), [](const auto &other) {
      const auto &[candidate, outcome] = other;
      return candidate.weight > 0 && !isSystemFile(candidate.path) &&
             !outcome.build.program.empty() && outcome.fitsHints;
    });
    if (isHeavy(module.weight) && !isSystemFile(module.path) && !isLibrary(module.path) &&
        !hasOtherCode)
      throw ProblemError(Problem::error(Code::ModuleRefused, recording_, cause));
    lose(module, cause);
  }

  void lose(const RecordedModule &module, const Problem &cause) {
    if (module.weight > total_ / 1000)
      problems_.push_back(Problem::of(isHeavy(module.weight) ? Warning : Info, Code::ModuleLost,
                                      shareOf(module.weight), debuginfod::lacksClient(), cause));
  }

  void explainLines(const RecordedModule &module, const ModuleOutcome &outcome,
                    const Weights &unplaced) {
    uint64_t weight = 0;
    for (const auto &[function, own] : unplaced)
      addCount(weight, own);
    const Problem::Severity severity =
        isHeavy(std::max(weight, outcome.error.empty() ? 0 : module.weight)) &&
                !isSystemFile(module.path)
            ? Warning
            : Info;
    if (!outcome.error.empty() && module.weight > total_ / 100)
      return problems_.push_back(Problem::of(severity, Code::DebugInfoUnreadable, outcome.error));
    if (weight <= total_ / 100)
      return;
    const llvm::StringRef function = llvm::max_element(unplaced, llvm::less_second())->first;
    if (outcome.build.debug.empty())
      problems_.push_back(Problem::of(severity, Code::NoDebugInfo, module.path,
                                      isSystemFile(module.path), debuginfod::lacksClient()));
    else if (function.empty())
      problems_.push_back(
          Problem::of(severity, Code::AddressesInNoFunction, module.path, shareOf(weight)));
    else
      problems_.push_back(Problem::of(severity, Code::PartLacksDebugInfo, module.path,
                                      displayNameOf(function), shareOf(weight)));
  }

  const std::string &recording_;
  llvm::ArrayRef<ModuleOutcome> outcomes_;
  const std::vector<RecordedModule> &modules_;
  std::vector<Problem> &problems_;
  uint64_t total_ = 0;
  /// For each module, by function.
  std::vector<Weights> unplaced_;
  Weights folded_;
};

} // namespace

std::optional<Problem> doubtAbout(const std::string &recording, const RecordedModule &module,
                                  const Build &build) {
  if (build.program != module.path && isInside(build.program, store::directory()) &&
      module.path.starts_with('/'))
    return Problem::info(Code::StoreCopyUsed, module.path);
  if (module.buildId.empty() && build.program != module.path && !buildIdOf(module.path))
    return Problem::warning(Code::TakenByName, module.path, build.program);
  if (module.buildId.empty() && FileStamp::of(build.program).modifiedNanoseconds >
                                    FileStamp::of(recording).modifiedNanoseconds)
    return Problem::warning(Code::NewerThanRecording, build.program);
  const std::optional<Problem> mismatch = mismatchOf(module);
  if (!mismatch)
    return std::nullopt;
  return build.program.starts_with(perfCacheEntry(module.buildId))
             ? Problem::info(Code::PerfCopyUsed, *mismatch)
             : Problem::info(Code::SameIdUsed, build.program, *mismatch);
}

void explainModules(const std::string &recording, const std::string &given,
                    llvm::ArrayRef<ModuleOutcome> outcomes, StackSet &set) {
  Explainer explainer(recording, outcomes, set);
  for (uint32_t module = 0; module < outcomes.size(); ++module)
    explainer.explain(module, given);
  explainer.explainFolding();
}

} // namespace heatlens
