#pragma once

#include "providers/hotness/spending.h"
#include "providers/hotness/waits.h"
#include "providers/ports/file_ports.h"
#include "queries/allocations.h"

/// Why is the program slow, and what should I do first?
namespace heatlens {

struct PlacedLoop : FilePorts::Loop {
  /// Empty if its source is not here.
  std::optional<FollowedLine> place;
  /// A line of it has been edited since it was profiled.
  bool isStale = false;
};

struct LoopsAnswer {
  IndexPointer index;
  std::vector<PlacedLoop> loops;
};
/// Throws unless the profile is a recording.
LoopsAnswer askLoops(const Snapshot &snapshot, CurrentLines &edits, const Progress &progress);

/// No time is in two findings, except that of spills and sharing, which their code has too.
struct Finding {
  enum class Kind {
    Loop,
    Function,
    Line,
    Call,
    Wait,
    Allocator,
    PageFaults,
    SystemCalls,
    Kernel,
    Spills,
    FalseSharing,
    TrueSharing
  };
  struct Line {
    FollowedLine place;
    double share = 0;
    /// Of what is spilled or shared.
    std::string name;
    /// For sharing.
    bool stores = false;
    std::set<uint32_t> threads;
  };

  Kind kind = Kind::Line;
  /// Empty for time that has no line.
  std::optional<FollowedLine> place;
  /// Of the CPU time and the waits together.
  double share = 0;
  /// In one run. With another metric, its amount.
  uint64_t time = 0;
  /// The line's text, as it was profiled.
  std::string source;

  /// For a loop or a function.
  std::optional<PlacedLoop> loop;
  std::optional<LineWait> wait;
  /// For a call or the kernel.
  FunctionId callee = none;
  /// For a loop or a function, and for a call that was simulated.
  std::optional<Breakdown> breakdown;
  /// For the allocator, page faults and spills, which are one finding each: their costliest lines.
  std::vector<Line> lines;
};

struct FindingsAnswer {
  IndexPointer index;
  /// The costliest comes first.
  std::vector<Finding> findings;
  /// If the profile has them.
  std::optional<AllocationsAnswer> allocations;
};
FindingsAnswer askFindings(const Snapshot &snapshot, CurrentLines &edits, size_t limit,
                           const Progress &progress);

} // namespace heatlens
