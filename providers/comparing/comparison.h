// Two profiles side by side. Recordings are compared by cost, which belongs to a function of the
// source: it is the same whether that is inlined or called, and no other function has it too.
#pragma once

#include "providers/comparing/change.h"
#include "providers/hotness/file_heat.h"

namespace heatlens {

/// Its shares are of the function with the code that is inlined into it, and its times of its cost.
struct FunctionChange : Change {
  std::string name;
  /// What it was called, if it has been renamed.
  std::string baseName;
  /// In the new profile, or none.
  FunctionId function = none;
  Cost baseCost;
  Cost cost;
};

/// Immutable.
class Comparison {
public:
  /// Both have sources, and neither a pin. Throws if their units differ.
  Comparison(Snapshot baseSnapshot, Snapshot currentSnapshot, const Progress &progress);

  /// Of their sum. Empty if neither profile has any of them.
  std::optional<Change> ofFunctions(llvm::ArrayRef<FunctionId> names) const;
  /// By the lines of `heat`. Lines that took the place of others are compared with those as a
  /// whole, on the costliest of them.
  std::map<uint32_t, Change> ofLines(const FileHeat &heat, const Progress &progress) const;
  /// Those with 5% of the time that are surely slower by more than this fraction.
  std::vector<const FunctionChange *> slowerFunctions(double allowed) const;

  const Snapshot base;
  const Snapshot current;
  const ChangeJudge judge;
  Change program;
  std::optional<WallChange> wall;
  /// The largest growth comes first.
  std::vector<FunctionChange> functions;
  bool isOtherProgram = false;
  /// Why the comparison says less than it seems to.
  std::vector<Problem> problems;

private:
  void checkBase(const Progress &progress);
  void compareFunctions(const Progress &progress);

  bool hasLines_ = true;
  /// The time of the functions that are gone. It may have moved into others.
  double vanished_ = 0;
  /// Indexes in `functions`, by the GUID of the name's stem.
  std::map<uint64_t, size_t> positions_;
};

} // namespace heatlens
