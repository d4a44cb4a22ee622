#pragma once

#include "providers/comparing/changed_lines.h"
#include "providers/comparing/instruction_change.h"
#include "providers/comparing/overlap.h"

/// Did the change help?
namespace heatlens {

/// Of one run of each program.
struct AllocationChange {
  InstructionChange::Counts count;
  InstructionChange::Counts bytes;
  bool isSampled = false;
};

struct DiffAnswer {
  std::shared_ptr<const Comparison> comparison;
  std::vector<LineChange> lines;
  /// For sample profiles.
  std::optional<Overlap> overlap;
  /// With exact counts on both sides.
  std::optional<InstructionChange> instructions;
  /// With allocations on both sides, of the same work.
  std::optional<AllocationChange> allocations;
  /// Of both profiles, and of comparing them.
  std::vector<Problem> problems;
};
DiffAnswer askDiff(std::shared_ptr<const Comparison> comparison, const Progress &progress);

/// The most that each may grow: a share in points, and the others in percent.
struct Gate {
  std::optional<double> share;
  std::optional<double> time;
  std::optional<double> instructions;
  std::optional<double> allocations;
};

struct GateVerdict {
  /// Why it cannot judge. It then does not pass.
  enum class Obstacle {
    None,
    Unlike,
    NoTimes,
    OtherProgram,
    NoCounts,
    OtherEngines,
    NoAllocations
  };

  Obstacle obstacle = Obstacle::None;
  /// These point into the comparison.
  const FunctionChange *grownShare = nullptr;
  std::vector<const FunctionChange *> slowerFunctions;
  bool isProgramSlower = false;
  bool isSlowerByWallTime = false;
  bool hasMoreInstructions = false;
  bool allocatesMore = false;

  bool passes() const {
    return obstacle == Obstacle::None && !grownShare && slowerFunctions.empty() &&
           !isProgramSlower && !isSlowerByWallTime && !hasMoreInstructions && !allocatesMore;
  }
};
GateVerdict judge(const DiffAnswer &diff, const Gate &gate);

} // namespace heatlens
