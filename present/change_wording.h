#pragma once

#include "present/json.h"
#include "providers/comparing/comparison.h"

namespace heatlens {

/// "790 ms → 210 ms", or "12.0% → 3.1% share".
std::string beforeAndAfter(const Change &change, const ProfileInfo &info);
/// Its message follows "since".
Explanation explain(const Unlikeness &unlikeness);
/// "3.8× faster", "new", "within noise", "no verdict", or "+2.1% share".
std::string verdictOf(const Change &change);
/// "1.20 s → 610 ms a run: 49% faster (95% interval 0.47 to 0.55)".
std::string describeProgram(const Comparison &comparison);
/// "3.40 s → 750 ms of wall time: 4.5× faster".
std::string describe(const WallChange &wall);
/// Its name, and the one that it had.
std::string nameOf(const FunctionChange &change);

/// Empty unless it is of a line that was rewritten.
Words replacementOf(const Change &change);
Tone toneOf(Trend trend);
/// "slower", "faster" or "steady".
const char *nameOf(Trend trend);
Json changeJson(const Change &change, const ProfileInfo &info);
/// Sets `trend` and `change`, unless it is within noise.
void addTrend(const std::optional<Change> &change, const ProfileInfo &info, Json &json);

/// Those that are worth a row: what is more than noise, and the largest few others.
template <typename Entry> std::vector<const Entry *> notable(const std::vector<Entry> &changes) {
  constexpr size_t mostSteady = 5;
  std::vector<const Entry *> rows;
  llvm::append_range(rows, llvm::make_pointer_range(changes));
  const auto steady = std::ranges::stable_partition(
      rows, [](const Entry *change) { return change->trend != Trend::Steady; });
  const auto sizeOf = [](const Entry *change) {
    return change->hasTimes ? std::max(change->time, change->baseTime) : change->share;
  };
  std::ranges::stable_sort(rows.begin(), steady.begin(), std::greater(),
                           [](const Entry *change) { return std::abs(change->growth()); });
  std::ranges::stable_sort(steady, std::greater(), sizeOf);
  rows.resize(rows.size() - steady.size() + std::min(steady.size(), mostSteady));
  std::erase_if(rows,
                [&](const Entry *row) { return row->trend == Trend::Steady && sizeOf(row) == 0; });
  return rows;
}

} // namespace heatlens
