#pragma once

#include "providers/contexts/flame_graph.h"
#include "providers/hotness/function_report.h"
#include "providers/project/current_lines.h"

/// Who calls this function, and what does it call?
namespace heatlens {

struct FunctionAnswer : FunctionReport {
  FunctionId function = none;
  FunctionTotals totals;
};
/// `name` is a linkage name, or a plain name or a part of one. `limit` is for the contexts.
FunctionAnswer askFunction(const Snapshot &snapshot, const std::string &name, size_t limit,
                           const Progress &progress);

/// Of one range of source, which may have several names.
ContextTally askContexts(const Snapshot &snapshot, llvm::ArrayRef<FunctionId> names, size_t limit,
                         const Progress &progress);

struct CallsQuestion {
  enum class Direction { Callers, Callees };

  Snapshot snapshot;
  /// From caller to callee. Only contexts that hold all of it count.
  std::vector<FunctionId> chain;
  Direction direction = Direction::Callers;
};
/// The hottest comes first.
std::vector<Neighbour> askCalls(const CallsQuestion &question, const Progress &progress);

struct PlacedNeighbour {
  Neighbour neighbour;
  FollowedLine definition;
  std::vector<FollowedLine> calls;
};
/// The first hundred of those that have their source here.
std::vector<PlacedNeighbour> askPlacedCalls(const CallsQuestion &question, CurrentLines &edits,
                                            const Progress &progress);

/// The first line of `caller` with a call between it and its neighbour, if the source is here.
std::optional<FollowedLine> askCallSite(const Snapshot &snapshot, FunctionId caller,
                                        const Neighbour &neighbour, CurrentLines &edits,
                                        const Progress &progress);

FlameNode askFlames(const ProfileIndex &index, const Progress &progress);

/// Where the function is, or its call site at `offset`. Throws if its source is not here.
FollowedLine askPlace(const Snapshot &snapshot, FunctionId function, std::optional<uint32_t> offset,
                      CurrentLines &edits, const Progress &progress);
/// Where a line of the profiled text is now.
FollowedLine askPlace(const Snapshot &snapshot, const std::string &path, ProfiledLine line,
                      CurrentLines &edits, const Progress &progress);

/// Whether any context is left under the snapshot's pin.
bool pinLeavesHeat(const Snapshot &snapshot, const Progress &progress);

} // namespace heatlens
