#include "indexer/source/line_tracker.h"
#include "providers/hotness/comparison.h"

namespace heatlens {
namespace {

/// Chooses the line of the new text on which each line of either text is compared.
class Pairing {
public:
  Pairing(const FileHeat &old, const FileHeat &now)
      : now_(now), edits_(keysOfLines(old.file->content), keysOfLines(now.file->content)) {
    for (const auto &[number, line] : now.lines) {
      if (edits_.originalOf(number))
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

} // namespace

std::map<uint32_t, Change> Comparison::ofLines(const FileHeat &heat,
                                               const Progress &progress) const {
  if (isOtherProgram || !hasLines_)
    return {};
  const FileHeat old = fileHeat(base, heat.file->path, Namesakes::Search, progress);
  Pairing pairing(old, heat);
  std::map<uint32_t, std::pair<Cost, Cost>> costs;
  for (const auto &[number, line] : old.lines)
    costs[pairing.ofOld(number)].first.add(line.cost);
  for (const auto &[number, line] : heat.lines)
    costs[pairing.ofNew(number)].second.add(line.cost);
  costs.erase(0);

  // A function whose counts are on no line on one side would seem to have come or gone.
  const auto isPlaced = [](const FileHeat &side, uint32_t line) {
    const FunctionHeat *function = side.functionAt(line);
    return !function || function->state == FunctionHeat::State::Ok;
  };
  std::map<uint32_t, Change> changes;
  for (const auto &[line, pair] : costs)
    if ((pair.first.total || pair.second.total) && isPlaced(heat, line) &&
        isPlaced(old, pairing.originalNear(line)))
      changes[line] = judge(pair.first, pair.second, Extent::Part);
  return changes;
}

} // namespace heatlens
