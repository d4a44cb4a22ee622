#pragma once

#include "providers/comparing/comparison.h"
#include "providers/hotness/costliest.h"
#include "providers/hotness/hottest.h"
#include "providers/project/current_lines.h"

/// Where does the time go?
namespace heatlens {

struct HottestQuestion {
  enum class Ranking { Self, Total, Inclusive, Cost };

  /// It needs sources for lines, for places, and to rank by cost.
  Snapshot snapshot;
  size_t limit = SIZE_MAX;
  Scope scope = Scope::Project;
  /// For functions. Where there are no costs, that ranking goes by `Self`.
  Ranking ranking = Ranking::Total;
  /// A recording's functions are its symbols, with what is inlined into them.
  bool goesBySymbols = false;
  bool wantsPlaces = false;
  /// May be null.
  std::shared_ptr<const Comparison> comparison;
  std::shared_ptr<CurrentLines> edits = std::make_shared<CurrentLines>();
};

struct HotFunction : FunctionCost {
  /// What it was ranked by.
  uint64_t amount = 0;
  bool isInKernel = false;
  std::optional<Change> change;
  std::optional<FollowedLine> place;
};
std::vector<HotFunction> askHottestFunctions(const HottestQuestion &question,
                                             const Progress &progress);

struct FollowedHotLine : HotLine {
  FollowedLine now;
  std::optional<Change> change;
};
std::vector<FollowedHotLine> askHottestLines(const HottestQuestion &question,
                                             const Progress &progress);

enum class Grouping { Library, Thread };
std::vector<Group> askHottestGroups(const ProfileIndex &index, Grouping grouping, size_t limit);

/// What a reader of any of these lists must know. The lists themselves show what lacks a name.
std::vector<Problem> doubtsAboutLists(const ProfileIndex &index);

} // namespace heatlens
