#include "indexer/recording/module_problems.h"

#include "indexer/binary/debuginfod.h"
#include "indexer/jobs/store.h"
#include "indexer/profile/names.h"
#include "indexer/support/files.h"
#include "indexer/support/units.h"

namespace heatlens {
namespace {

using enum Problem::Severity;

/// Empty if the file at the recorded path is the recorded build.
std::string mismatchOf(const RecordedModule &module) {
  const std::optional<std::string> id = buildIdOf(module.path);
  if (!id)
    return text("{0} is not here.", module.path);
  if (module.buildId.empty() || isSameBuildId(*id, module.buildId))
    return "";
  return text("{0} is another build: its build id is {1}, and the recording has {2}.", module.path,
              id->empty() ? "missing" : *id, module.buildId);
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
          !function.ends_with("@plt"))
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
      return refuse(
          module, text("{0} is another build: its functions are not where the recording has them.",
                       outcome.build.program));
    if (outcome.build.program.empty())
      return !buildIdOf(module.path)  ? lose(module, mismatchOf(module))
             : module.buildId.empty() ? refuse(module, module.path + " is another build.")
                                      : refuse(module, mismatchOf(module));
    if (module.path != given && (module.weight > 0 || !isSystemFile(module.path)))
      if (const std::optional<Problem> doubt = doubtAbout(recording_, module, outcome.build))
        problems_.push_back(*doubt);
    explainLines(module, outcome, unplaced_[id]);
  }

  void explainFolding() {
    const auto heaviest = llvm::max_element(folded_, llvm::less_second());
    if (heaviest != folded_.end() && heaviest->second > total_ / 100)
      problems_.push_back(
          {Warning,
           text("Functions with identical code were folded into one, so their samples cannot be "
                "told apart, and are on the lines of the first: {0}.",
                displayNameOf(heaviest->first)),
           "To see which one ran, look at the callers, or link with --icf=none and compile with "
           "-fno-ipa-icf."});
  }

private:
  using Weights = std::map<llvm::StringRef, uint64_t>;

  bool isHeavy(uint64_t weight) const { return weight > total_ / 10; }

  void refuse(const RecordedModule &module, const std::string &cause) {
    const bool hasOtherCode = llvm::any_of(llvm::zip(modules_, outcomes_), [](const auto &other) {
      const auto &[candidate, outcome] = other;
      return candidate.weight > 0 && !isSystemFile(candidate.path) &&
             !outcome.build.program.empty() && outcome.fitsHints;
    });
    if (isHeavy(module.weight) && !isSystemFile(module.path) && !isLibrary(module.path) &&
        !hasOtherCode)
      fail("{0}: {1} Record again, or give the recorded build with --binary.", recording_, cause);
    lose(module, cause);
  }

  void lose(const RecordedModule &module, const std::string &cause) {
    if (module.weight > total_ / 1000)
      problems_.push_back({isHeavy(module.weight) ? Warning : Info,
                           text("{0} Its samples, {1} of all, have no line.", cause,
                                percent(double(module.weight) / double(total_))),
                           withObstacle("Give the recorded build with --binary.")});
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
      return problems_.push_back({severity, outcome.error, "Put the file back, or build with -g."});
    if (weight <= total_ / 100)
      return;
    const llvm::StringRef function = llvm::max_element(unplaced, llvm::less_second())->first;
    if (outcome.build.debug.empty())
      problems_.push_back(
          {severity,
           text("{0} has no debug information, so its samples are on no line.", module.path),
           withObstacle(isSystemFile(module.path)
                            ? "Install its debug package, or set DEBUGINFOD_URLS."
                            : "Build it with -g and record again, or install its debug package.")});
    else if (function.empty())
      problems_.push_back({severity,
                           text("The addresses of {0} of the samples are in no function of {1}.",
                                percent(double(weight) / double(total_)), module.path),
                           "If this is saved text, open the perf.data instead, or save it with "
                           "'perf script --show-mmap-events'."});
    else
      problems_.push_back(
          {severity,
           text("A part of {0} has no debug information, such as {1}, so {2} of "
                "the samples are on no line.",
                module.path, displayNameOf(function), percent(double(weight) / double(total_))),
           "Build that part with -g too, and record again."});
  }

  static std::string withObstacle(const std::string &fix) {
    return llvm::StringRef(fix + " " + debuginfod::obstacle()).rtrim().str();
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
    return Problem{
        Info,
        text("{0} has been rebuilt or removed. The store's copy of the recorded build is "
             "used.",
             module.path),
        "Record again to see a new build."};
  if (module.buildId.empty() && build.program != module.path && !buildIdOf(module.path))
    return Problem{Warning,
                   text("{0} is not here. {1} is taken for it by its name, since the recording has "
                        "no build id to check it by.",
                        module.path, build.program),
                   "If it is another build, give the recorded one with --binary."};
  if (module.buildId.empty() && FileStamp::of(build.program).modifiedNanoseconds >
                                    FileStamp::of(recording).modifiedNanoseconds)
    return Problem{Warning,
                   text("{0} is newer than the recording, which has no build id to check it by.",
                        build.program),
                   "If it was rebuilt, record again."};
  const std::string mismatch = mismatchOf(module);
  if (mismatch.empty())
    return std::nullopt;
  return Problem{Info,
                 mismatch +
                     (build.program.starts_with(perfCacheEntry(module.buildId))
                          ? " perf's copy of the recorded build is used."
                          : text(" {0} has the recorded build id, and is used.", build.program)),
                 "Record again to see a new build."};
}

void explainModules(const std::string &recording, const std::string &given,
                    llvm::ArrayRef<ModuleOutcome> outcomes, StackSet &set) {
  Explainer explainer(recording, outcomes, set);
  for (uint32_t module = 0; module < outcomes.size(); ++module)
    explainer.explain(module, given);
  explainer.explainFolding();
}

} // namespace heatlens
