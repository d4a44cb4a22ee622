#pragma once

#include "indexer/profile/record.h"

#include <array>
#include <string>
#include <vector>

namespace heatlens {

/// What LLVM's greedy register allocator did in one function. A frequency is the compiler's own
/// estimate of how often a block runs for each call. Numbers that refer to something are indexes
/// into FunctionAllocation's lists, or for files into the unit's.

struct Place {
  uint32_t file = 0;
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t inlinedAt = none;
};

/// What a virtual register holds.
struct Value {
  /// Values that the allocator treats as one share this.
  uint32_t origin = 0;
  /// Empty for a temporary.
  std::string variable;
  /// Such as ".x" or "[3]".
  std::string part;
  /// The linkage name of the inlined function that it belongs to, or "".
  std::string inlinedFrom;
  /// The variable is only computed from it, as an index is from a pointer.
  bool isDerived = false;
  /// For a temporary that is one: "the constant 0".
  std::string constant;
  uint32_t declaration = none;
  uint32_t computedAt = none;
  /// The calls that it is live across. Only listed if it was spilled.
  std::vector<uint32_t> calls;
};

/// What LLVM's ML eviction advisor weighs. The first five are sums of frequencies.
struct RangeFeatures {
  double reads = 0;
  double writes = 0;
  double readWrites = 0;
  double inductionUpdates = 0;
  double hintWeight = 0;
  uint32_t brokenHints = 0;
  double startFrequency = 0;
  double endFrequency = 0;
  double hottestFrequency = 0;
  uint32_t size = 0; ///< In instructions.
  bool isRematerializable = false;
  uint32_t definitionsAndUses = 0;
};

/// What a policy has weights for, under the names that LLVM's ML advisor has. Policy files use
/// them, so each keeps its meaning.
constexpr std::array policyFeatures = {"use_def_density",  "weighed_reads",
                                       "weighed_writes",   "weighed_read_writes",
                                       "weighed_indvars",  "hint_weights",
                                       "start_bb_freq",    "end_bb_freq",
                                       "hottest_bb_freq",  "liverange_size",
                                       "nr_defs_and_uses", "nr_rematerializable",
                                       "is_local",         "self"};

struct FunctionPolicy {
  std::string function;
  /// Only for a local function: the name of the file that is compiled, without its folder.
  std::string file;
  /// One for each of policyFeatures.
  std::vector<double> weights;
};

enum class RangeFate { Reassigned, Split, PartlySpilled, Rematerialized, Spilled };

struct LiveRange {
  uint32_t value = 0;
  /// The allocator's spill weight. Infinite for a range that cannot be spilled.
  double weight = 0;
  /// Its uses, as lines of the function that it is compiled into.
  uint32_t firstLine = 0;
  uint32_t lastLine = 0;
  uint32_t hottestUse = none;
  RangeFeatures features;
  /// These are only for victims.
  RangeFate fate = RangeFate::Reassigned;
  std::string finalRegister;
};

struct Eviction {
  std::string registerName;
  LiveRange winner;
  std::vector<LiveRange> victims;
  /// The winner only preferred this register, to save a copy.
  bool isForHint = false;
};

/// The most values that are live at once, among those that need one kind of register.
struct Pressure {
  std::string kind;
  uint32_t live = 0;
  uint32_t available = 0;
};

struct Spill {
  bool isReload = false;
  /// It is an operand of another instruction.
  bool isFolded = false;
  uint32_t value = 0;
  uint32_t place = none;
  double frequency = 0;
  uint32_t loop = none;
  /// In that loop, or else in the block.
  Pressure pressure;
  /// An index in FunctionAllocation::successors.
  uint32_t block = 0;
};

struct CallSite {
  std::string callee; ///< Empty if it is indirect.
  uint32_t place = none;
  double frequency = 0;
};

struct LoopPressure {
  uint32_t place = none;
  uint32_t endLine = 0;
  uint32_t parent = none;
  std::vector<Pressure> pressures;
};

/// Sums of frequencies.
struct Score {
  double loads = 0;
  double stores = 0;
  double copies = 0;
  double cheapRematerializations = 0;
  double otherRematerializations = 0;

  static constexpr double loadWeight = 4;
  double total() const {
    return loadWeight * loads + stores + 0.2 * (copies + cheapRematerializations) +
           otherRematerializations;
  }
};

struct FunctionAllocation {
  std::string name;
  uint32_t place = none;
  std::vector<Place> places;
  std::vector<Value> values;
  std::vector<Eviction> evictions;
  /// Their instructions have labels with these indexes.
  std::vector<Spill> spills;
  std::vector<CallSite> calls;
  std::vector<LoopPressure> loops;
  Score score;
  bool isLocal = false;
  /// Only in a replay: the blocks as the allocator has them, which no decision of it changes.
  std::vector<std::vector<uint32_t>> successors;
};

/// How many instructions there are, or were executed, of each kind.
struct Work {
  double instructions = 0;
  double loads = 0;
  double stores = 0;
  /// Among those.
  double reloads = 0;
  double spills = 0;

  /// What tuning lowers.
  double cost() const { return instructions + (loads + stores) / 2; }
};

/// A block of the code as it is emitted. Later passes copy, merge and drop the allocator's blocks.
struct FinalBlock {
  /// One instruction of a block of the allocator's.
  struct Origin {
    uint32_t block = 0;
    uint32_t position = 0;
  };

  /// The end of several such blocks that may be merged, since they do the same from there on.
  struct Tail {
    uint32_t kind = 0;
    /// All that end so. Only listed where some were merged.
    std::vector<uint32_t> blocks;
  };

  std::vector<uint32_t> successors;
  Work work;
  std::vector<Origin> origins;
  std::vector<Tail> tails;
};

/// One decision to take otherwise.
struct Trial {
  enum class Kind {
    ProtectVictims, ///< The allocator may evict others in their place.
    Refuse,         ///< The winner goes without.
    FreeCalls,      ///< As if these calls preserved every register.
  };
  Kind kind = Kind::Refuse;
  uint32_t eviction = none;
  std::vector<uint32_t> calls;
};

} // namespace heatlens
