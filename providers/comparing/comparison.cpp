#include "providers/comparing/comparison.h"

#include "indexer/names/names.h"
#include "indexer/recording/stacks/stacks.h"
#include "indexer/source/line_tracker.h"
#include "providers/hotness/hottest.h"
#include <llvm/ADT/StringSet.h>

namespace heatlens {
namespace {

/// Suffixes differ from build to build. A hashed name equals the hash of a plain one.
uint64_t keyOf(llvm::StringRef name) { return guidOf(stemOf(name)); }

/// One function in one profile.
struct Side {
  std::string name;
  /// With what is inlined into it.
  uint64_t total = 0;
  Cost cost;
  bool isSymbol = false;
};
using Sides = std::map<uint64_t, Side>;

/// Without lines on both sides, only symbols can be compared.
Sides functionsOf(const Snapshot &snapshot, bool usesLines, const Progress &progress) {
  const ProfileIndex &index = *snapshot.index;
  Sides sides;
  const auto sideOf = [&](const std::string &name) -> Side & {
    Side &side = sides[keyOf(name)];
    if (side.name.empty() || name.size() < side.name.size())
      side.name = name;
    return side;
  };
  if (!index.metric().isAdditive()) {
    for (FunctionId function = 0; function < index.functionCount(); ++function)
      if (const uint64_t total = index.totals(function).total) {
        Side &side = sideOf(index.name(function));
        addCount(side.total, total);
        side.cost.add(total, none);
      }
    return sides;
  }
  for (const RecordedSymbol &symbol : index.recording().symbols) {
    Side &side = sideOf(symbol.name);
    side.isSymbol = true;
    addCount(side.total, usesLines ? 0 : symbol.weight);
    side.cost.add(usesLines ? 0 : symbol.weight, none);
  }
  if (!usesLines)
    return sides;
  for (const auto &[name, weight] : index.recording().withInlined)
    addCount(sideOf(name).total, weight);
  Ownership ownership(snapshot, snapshot.sources->mainMap(progress));
  for (const auto &[function, offsets] :
       costsOfRecording(snapshot, ownership, /*isPartition=*/true, progress)) {
    Side &side = sideOf(index.name(function));
    for (const auto &[offset, cost] : offsets)
      side.cost.add(cost);
  }
  return sides;
}

std::optional<SourceLine> placeOf(const Snapshot &snapshot, const std::string &name,
                                  const Progress &progress) {
  const std::optional<FunctionId> function = snapshot.index->find(guidOf(name));
  return function ? snapshot.sources->locate(*function, std::nullopt, progress) : std::nullopt;
}

/// Those that the other profile does not have at all, the costliest first.
std::vector<uint64_t> onlyIn(const Sides &sides, const ProfileIndex &other) {
  constexpr size_t mostTried = 20;
  std::vector<uint64_t> keys;
  for (const auto &[key, side] : sides)
    if (side.cost.total > 0 && other.findVariants(stemOf(side.name)).empty())
      keys.push_back(key);
  std::ranges::stable_sort(keys, std::greater(),
                           [&](uint64_t key) { return sides.at(key).cost.total; });
  keys.resize(std::min(keys.size(), mostTried));
  return keys;
}

/// A function that is gone takes the name of a new one whose first line took the place of its own.
void followRenames(const Comparison &comparison, Sides &before, const Sides &after,
                   const Progress &progress) {
  std::vector<std::pair<uint64_t, SourceLine>> added;
  const std::vector<uint64_t> gone = onlyIn(before, *comparison.current.index);
  for (const uint64_t key : onlyIn(after, *comparison.base.index))
    if (const auto place =
            gone.empty() ? std::nullopt : placeOf(comparison.current, after.at(key).name, progress))
      added.emplace_back(key, *place);
  for (const uint64_t key : gone) {
    const auto old =
        added.empty() ? std::nullopt : placeOf(comparison.base, before[key].name, progress);
    const auto match = llvm::find_if(added, [&](const auto &candidate) {
      const SourceLine &now = candidate.second;
      return old && old->file->path == now.file->path &&
             LineTracker(keysOfLines(old->file->content), keysOfLines(now.file->content))
                     .placeOf(old->line) == now.line;
    });
    if (match == added.end())
      continue;
    before[match->first] = std::move(before[key]);
    before.erase(key);
    added.erase(match);
  }
}

bool hasOwnLines(const ProfileIndex &index) {
  return llvm::any_of(index.recording().modules, [](const RecordedModule &module) {
    return module.hasLines && !isSystemFile(module.path);
  });
}

/// Any two programs share `main` and their libraries.
bool shareOwnFunction(const Snapshot &base, const Snapshot &current, const Progress &progress) {
  constexpr size_t mostTried = 2000;
  const ProfileIndex &index = *current.index;
  std::optional<Ownership> ownership;
  if (hasOwnLines(index) && hasOwnLines(*base.index))
    ownership.emplace(current, current.sources->mainMap(progress));
  llvm::StringSet<> foreign;
  for (const RecordedSymbol &symbol : index.recording().symbols)
    if (const std::string &path = index.recording().modules[symbol.module].path;
        path == StackSet::kernel || (path.starts_with('/') && isSystemFile(path)))
      foreign.insert(symbol.name);
  size_t own = 0;
  for (const FunctionCost &cost :
       hottestFunctions(current, &FunctionTotals::inclusive, mostTried, progress)) {
    const std::string name = index.name(cost.function);
    if (ownership ? ownership->of(cost.function) != Ownership::Owner::Project
                  : foreign.contains(name) || name.starts_with("__libc") || name == "_start" ||
                        name.starts_with("("))
      continue;
    own += name != "main" || ownership;
    if (base.index->findVariants(stemOf(name)).empty() && !base.index->find(guidOf(name)))
      continue;
    if (name != "main")
      return true;
    const auto old = ownership ? placeOf(base, name, progress) : std::nullopt;
    const auto now = ownership ? placeOf(current, name, progress) : std::nullopt;
    if (old && now && old->file->path == now->file->path)
      return true;
  }
  return own == 0;
}

Cost totalOf(const ProfileIndex &index) {
  const Recording &recording = index.recording();
  Cost cost;
  if (recording.runs > 1)
    for (const Spending &spent : recording.spent)
      cost.add(spent.weight, spent.run);
  cost.total = index.info().totalSamples;
  return cost;
}

} // namespace

Comparison::Comparison(Snapshot baseSnapshot, Snapshot currentSnapshot, const Progress &progress)
    : base(std::move(baseSnapshot)), current(std::move(currentSnapshot)),
      judge(*base.index, *current.index) {
  if (judge.unlikeness() && judge.unlikeness()->reason == Unlikeness::Reason::OtherUnit)
    throw ProblemError(Problem::error(Problem::Code::OtherUnit, base.index->file().name(),
                                      base.index->metric().name, current.index->file().name(),
                                      current.index->metric().name, base.index->metric().kind,
                                      current.index->metric().kind));
  program = judge(totalOf(*base.index), totalOf(*current.index), Extent::Whole);
  wall = judge.wallChange();
  checkBase(progress);
  compareFunctions(progress);
}

void Comparison::checkBase(const Progress &progress) {
  const std::string &name = base.index->file().name();
  isOtherProgram = !shareOwnFunction(base, current, progress);
  if (isOtherProgram)
    problems.push_back(Problem::warning(Problem::Code::OtherProgram, name));
  if (!current.index->metric().isAdditive())
    return;
  hasLines_ = hasOwnLines(*base.index) == hasOwnLines(*current.index);
  if (hasLines_)
    return;
  const bool isBase = !hasOwnLines(*base.index);
  problems.push_back(Problem::warning(Problem::Code::OneSideLacksLines,
                                      isBase ? name : current.index->file().name(), isBase));
}

void Comparison::compareFunctions(const Progress &progress) {
  Sides before = functionsOf(base, hasLines_, progress);
  Sides after = functionsOf(current, hasLines_, progress);
  if (hasLines_ && current.index->metric().isAdditive())
    followRenames(*this, before, after, progress);
  for (const auto &[key, side] : before)
    after.try_emplace(key);
  for (const auto &[key, now] : after) {
    const Side &old = before[key];
    const Extent extent = old.isSymbol || now.isSymbol ? Extent::Whole : Extent::Part;
    FunctionChange change = {judge(old.cost, now.cost, extent)};
    judge.judgeShares(old.total, now.total, extent, change);
    const bool isHashed = now.name.empty() || guidSpelledBy(now.name);
    change.name = isHashed && !old.name.empty() ? old.name : now.name;
    change.baseName = !old.name.empty() && keyOf(old.name) != key ? old.name : "";
    change.function =
        current.index->find(guidOf(now.name.empty() ? old.name : now.name)).value_or(none);
    change.baseCost = old.cost;
    change.cost = now.cost;
    vanished_ += change.function == none ? change.baseTime : 0;
    functions.push_back(std::move(change));
  }
  std::ranges::stable_sort(functions, std::greater(), &Change::growth);
  for (const auto &[position, change] : llvm::enumerate(functions))
    positions_[keyOf(change.name)] = position;
}

std::optional<Change> Comparison::ofFunctions(llvm::ArrayRef<FunctionId> names) const {
  std::set<size_t> found;
  for (const FunctionId name : names)
    if (const auto position = positions_.find(keyOf(current.index->name(name)));
        position != positions_.end() && !isOtherProgram)
      found.insert(position->second);
  if (found.size() < 2)
    return found.empty() ? std::nullopt : std::optional<Change>(functions[*found.begin()]);
  Cost before;
  Cost after;
  for (const size_t position : found) {
    before.add(functions[position].baseCost);
    after.add(functions[position].cost);
  }
  return judge(before, after, Extent::Part);
}

std::vector<const FunctionChange *> Comparison::slowerFunctions(double allowed) const {
  constexpr double leastShare = 0.05;
  std::vector<const FunctionChange *> slower;
  for (const FunctionChange &change : functions)
    if (change.interval && change.time >= leastShare * program.time &&
        change.interval->first > 1 + allowed + vanished_ / change.baseTime)
      slower.push_back(&change);
  return slower;
}

} // namespace heatlens
