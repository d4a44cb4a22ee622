#include "providers/hotness/accounting.h"

#include "providers/hotness/placement.h"
#include "providers/hotness/problems.h"
#include "providers/project/history.h"

namespace heatlens {
namespace {

/// Counts that are on no line for one reason, by function.
class Loss {
public:
  void add(FunctionId function, uint64_t count) {
    if (count == 0)
      return;
    addCount(byFunction_[function], count);
    addCount(sum, count);
  }

  std::vector<FunctionId> hottestFirst() const {
    std::vector<FunctionId> functions;
    llvm::append_range(functions, llvm::make_first_range(byFunction_));
    std::ranges::sort(functions, {}, [&](FunctionId function) {
      return std::pair(~byFunction_.at(function), function);
    });
    return functions;
  }

  uint64_t sum = 0;

private:
  llvm::DenseMap<FunctionId, uint64_t> byFunction_;
};

class Accountant {
public:
  Accountant(const Snapshot &snapshot, const SourceMap &map)
      : index_(*snapshot.index), paths_(snapshot.sources->inputs().paths()), map_(map),
        placer_(index_.info(), map, map.allSites()) {}

  void add(const InstanceInContext &found) {
    const FunctionId function = found.instance().function;
    const Placer::Sites sites = placer_.sitesFor(found);
    for (const auto &[offset, count] : countsByOffset(found.instance(), index_.info())) {
      addCount(result_.total, count);
      if (sites.empty()) {
        unknown_.add(function, count);
        continue;
      }
      const Placement placement = placer_.place(sites, offset, count);
      if (placement.kind == Placement::Kind::Ambiguous)
        ambiguous_.add(function, count);
      else if (placement.kind == Placement::Kind::Outside ||
               placement.kind == Placement::Kind::Stray)
        stale_.add(function, count);
      else
        addCount(bySite_[{placement.site, function}]
                        [placement.spots.empty() ? none : placement.spots.front().file],
                 count);
    }
    if (!sites.empty())
      found.forEachCall([&](const Call &call) { placer_.place(sites, call.site.offset); });
  }

  Accounting finish(Sources &sources, const Progress &progress) {
    for (const auto &[key, byFile] : bySite_)
      for (const auto &[file, count] : byFile) {
        const auto &[site, function] = key;
        const FileState &state = stateOf(file == none ? site->file : file, progress);
        if (placer_.isStale(*site, state.hasChanged))
          stale_.add(function, count);
        else if (file == none)
          addCount(result_.lineZero, count);
        else if (state.localPath.empty())
          addMissing(file, count);
        else
          addCount(result_.placed, count);
      }
    result_.stale = stale_.sum;
    result_.ambiguous = ambiguous_.sum;
    addCount(result_.noSource, unknown_.sum);
    result_.kernel = index_.recording().kernel;
    result_.jit = index_.recording().jit;
    result_.noSource -= std::min(result_.noSource, result_.kernel + result_.jit);
    explain(!sources.binary().path.empty());
    return result_;
  }

private:
  struct FileState {
    std::string localPath;
    bool hasChanged = false;
    /// The store has another text for it.
    bool wasEdited = false;
  };

  const FileState &stateOf(uint32_t file, const Progress &progress) {
    const auto [entry, isNew] = files_.try_emplace(file);
    if (FileState &state = entry->second; isNew) {
      state.localPath = map_.localPath(file);
      state.hasChanged = !state.localPath.empty() && map_.hasChanged(state.localPath, progress);
      const auto kept = state.localPath.empty() || index_.info().isRecording()
                            ? std::nullopt
                            : KeptMapping::of(state.localPath, index_, paths_);
      state.wasEdited = kept && !kept->isOf(readFile(state.localPath));
    }
    return entry->second;
  }

  void addMissing(uint32_t file, uint64_t count) {
    addCount(result_.noSource, count);
    addCount(missingFiles_[file], count);
  }

  Problem::Severity severityOf(uint64_t count) const {
    return count > result_.total / 100 ? Problem::Severity::Warning : Problem::Severity::Info;
  }

  void explainUnknown(bool hasBinary) {
    const bool hasProbes = hasBinary && index_.info().has(ProfileInfo::ProbeBased);
    Problem problem = problemOfFunctions(severityOf(unknown_.sum),
                                         hasProbes ? Problem::Code::ProbesWithoutLines
                                                   : Problem::Code::NoDefinition,
                                         index_, unknown_.hottestFirst());
    problem.figures.push_back(hasBinary);
    result_.problems.push_back(std::move(problem));
  }

  void explainMissingFiles() {
    const auto &[file, count] = *llvm::max_element(missingFiles_, llvm::less_second());
    // Where most counts have their source, the others are those of libraries.
    const Problem::Severity severity =
        count > result_.placed / 2 ? severityOf(count) : Problem::Severity::Info;
    result_.problems.push_back(Problem::of(severity, Problem::Code::SourcesMissing,
                                           shortPath(map_.buildPath(file), paths_.root()),
                                           missingFiles_.size()));
  }

  void explain(bool hasBinary) {
    using enum Problem::Code;
    std::vector<Problem> &problems = result_.problems;
    if (const std::vector<std::string> errors = map_.errors(); !errors.empty())
      problems.push_back(
          Problem::warning(UnitsIncomplete, errors.front(), errors.size(), map_.remedy()));
    // A recording says itself which of its files lack lines, and why.
    if (unknown_.sum && !index_.info().isRecording())
      explainUnknown(hasBinary);
    if (!missingFiles_.empty())
      explainMissingFiles();
    for (const auto &[file, state] : files_)
      if (state.hasChanged || state.wasEdited)
        problems.push_back(Problem::warning(
            state.hasChanged ? FileChangedSinceBuilt : FileChangedSinceProfiled, state.localPath));
    // The profile of an unchanged program has a few counts that fit no line too.
    if (stale_.sum > result_.total / 1000)
      problems.push_back(problemOfFunctions(Problem::Severity::Warning, StaleFunctions, index_,
                                            stale_.hottestFirst()));
    if (ambiguous_.sum)
      problems.push_back(problemOfFunctions(Problem::Severity::Warning, AmbiguousFunctions, index_,
                                            ambiguous_.hottestFirst()));
  }

  const ProfileIndex &index_;
  const PathMap &paths_;
  const SourceMap &map_;
  Placer placer_;
  Accounting result_;
  Loss unknown_;
  Loss stale_;
  Loss ambiguous_;
  /// By file, or none for no line. Whether a site is stale is only known at the end.
  std::map<std::pair<const Site *, FunctionId>, std::map<uint32_t, uint64_t>> bySite_;
  std::map<uint32_t, FileState> files_;
  std::map<uint32_t, uint64_t> missingFiles_;
};

} // namespace

Accounting accountForCounts(const Snapshot &snapshot, const Progress &progress) {
  const std::shared_ptr<SourceMap> map = snapshot.sources->mainMap(progress);
  map->loadAll(progress);
  Accountant accountant(snapshot, *map);
  forEachInstance(snapshot, progress,
                  [&](const InstanceInContext &found) { accountant.add(found); });
  return accountant.finish(*snapshot.sources, progress);
}

} // namespace heatlens
