#include "indexer/names/names.h"
#include "indexer/source/line_tracker.h"
#include "providers/comparing/comparison.h"

namespace heatlens {
namespace {

using LineFilter = llvm::function_ref<bool(uint32_t line)>;

/// Chooses the line of the new text on which each line of either text is compared.
class Pairing {
public:
  Pairing(const FileHeat &old, const FileHeat &now, LineFilter takesNew)
      : now_(now), edits_(keysOfLines(old.file->content), keysOfLines(now.file->content)) {
    for (const auto &[number, line] : now.lines) {
      if (edits_.originalOf(number) || !takesNew(number))
        continue;
      keepCostlier(byStretch_[stretchOf(number)], number);
      keepCostlier(byFunction_[now.functionAt(number)], number);
    }
  }

  uint32_t ofNew(uint32_t line) {
    return edits_.originalOf(line) ? line : byStretch_.at(stretchOf(line));
  }

  /// 0 if nothing took its place.
  uint32_t ofOld(uint32_t line) {
    if (const std::optional<uint32_t> same = edits_.currentOf(line))
      return *same;
    const std::optional<uint32_t> replacement = edits_.replacementOf(line);
    if (const auto stretch = byStretch_.find(replacement ? stretchOf(*replacement) : 0);
        stretch != byStretch_.end())
      return stretch->second;
    // Its work may be done elsewhere in the function now.
    const FunctionHeat *function = now_.functionAt(edits_.placeOf(line));
    if (const auto moved = byFunction_.find(function); function && moved != byFunction_.end())
      return moved->second;
    return replacement.value_or(0);
  }

  bool isKept(uint32_t oldLine) { return edits_.currentOf(oldLine).has_value(); }
  uint32_t originalNear(uint32_t line) { return edits_.originalNear(line); }

private:
  /// The first of the new lines around this one.
  uint32_t stretchOf(uint32_t line) {
    while (line > 1 && !edits_.originalOf(line - 1))
      --line;
    return line;
  }

  void keepCostlier(uint32_t &kept, uint32_t line) const {
    if (kept == 0 || now_.lines.at(line).cost.total > now_.lines.at(kept).cost.total)
      kept = line;
  }

  const FileHeat &now_;
  LineTracker edits_;
  /// The costliest new line of each.
  std::map<uint32_t, uint32_t> byStretch_;
  std::map<const FunctionHeat *, uint32_t> byFunction_;
};

/// The other file in which `other` has each function that it lacks in this one, `same`.
std::map<const FunctionHeat *, std::string> movesOf(const FileHeat &heat, const FileHeat &same,
                                                    const Progress &progress) {
  const Snapshot &other = same.snapshot;
  std::set<FunctionId> stayed;
  for (const FunctionHeat &function : same.functions)
    stayed.insert(function.names.begin(), function.names.end());
  std::map<const FunctionHeat *, std::string> moves;
  // Finding a function of a sample profile may take compiling the whole program.
  if (!other.index->metric().isAdditive())
    return moves;
  for (const FunctionHeat &function : heat.functions) {
    llvm::SmallVector<FunctionId> there;
    for (const FunctionId name : function.names)
      llvm::append_range(there, other.index->findVariants(stemOf(heat.snapshot.index->name(name))));
    if (there.empty() || llvm::any_of(there, [&](FunctionId id) { return stayed.contains(id); }))
      continue;
    if (const auto place = other.sources->locate(there.front(), std::nullopt, progress);
        place && place->file->path != heat.file->path)
      moves[&function] = place->file->path;
  }
  return moves;
}

void compareLines(const FileHeat &old, LineFilter takesOld, const FileHeat &now,
                  LineFilter takesNew, const ChangeJudge &judge,
                  std::map<uint32_t, Change> &changes) {
  Pairing pairing(old, now, takesNew);
  std::map<uint32_t, std::pair<Cost, Cost>> costs;
  // For a new line, the cost and the number of the costliest old line that it replaced.
  std::map<uint32_t, std::pair<uint64_t, uint32_t>> replaced;
  for (const auto &[number, line] : old.lines) {
    if (!takesOld(number))
      continue;
    const uint32_t successor = pairing.ofOld(number);
    costs[successor].first.add(line.cost);
    if (!pairing.isKept(number))
      replaced[successor] = std::max(replaced[successor], {line.cost.total, number});
  }
  for (const auto &[number, line] : now.lines)
    if (takesNew(number))
      costs[pairing.ofNew(number)].second.add(line.cost);
  costs.erase(0);

  // A function whose counts are on no line on one side would seem to have come or gone.
  const auto isPlaced = [](const FileHeat &side, uint32_t line) {
    const FunctionHeat *function = side.functionAt(line);
    return !function || function->state == FunctionHeat::State::Ok;
  };
  for (const auto &[line, pair] : costs)
    if ((pair.first.total || pair.second.total) && isPlaced(now, line) &&
        isPlaced(old, pairing.originalNear(line)))
      changes[line] = judge(pair.first, pair.second, Extent::Part);
  const std::vector<llvm::StringRef> oldText = splitLines(old.file->content);
  for (const auto &[line, costliest] : replaced)
    if (changes.contains(line) && costliest.second <= oldText.size())
      changes[line].replacedText = oldText[costliest.second - 1].trim().take_front(100);
}

} // namespace

// A function is compared with the base's file that had it: after a move, or in another checkout.
std::map<uint32_t, Change> Comparison::ofLines(const FileHeat &heat,
                                               const Progress &progress) const {
  if (isOtherProgram || !hasLines_)
    return {};
  const FileHeat old = fileHeat(base, heat.file->path, Namesakes::Search, progress);
  const auto departures = movesOf(old, heat, progress);
  const auto arrivals = movesOf(heat, old, progress);
  std::map<uint32_t, Change> changes;
  compareLines(
      old, [&](uint32_t line) { return !departures.contains(old.functionAt(line)); }, heat,
      [&](uint32_t line) { return !arrivals.contains(heat.functionAt(line)); }, judge, changes);

  std::map<std::string, std::set<const FunctionHeat *>> byOrigin;
  for (const auto &[function, path] : arrivals)
    byOrigin[path].insert(function);
  for (const auto &[path, functions] : byOrigin) {
    const FileHeat origin = fileHeat(base, path, Namesakes::Search, progress);
    std::set<std::string> names;
    for (const FunctionHeat *function : functions)
      for (const FunctionId name : function->names)
        names.insert(stemOf(current.index->name(name)).str());
    const auto cameHere = [&](uint32_t line) {
      const FunctionHeat *function = origin.functionAt(line);
      return function && llvm::any_of(function->names, [&](FunctionId name) {
               return names.contains(stemOf(base.index->name(name)).str());
             });
    };
    compareLines(
        origin, cameHere, heat,
        [&](uint32_t line) { return functions.contains(heat.functionAt(line)); }, judge, changes);
  }
  return changes;
}

} // namespace heatlens
