#pragma once

#include "indexer/binary/build_jobs.h"

#include <vector>

namespace heatlens {

/// How to compute one value of a caller's frame.
struct UnwindPlace {
  enum class Kind { Unknown, FrameBase, Register, Expression };
  struct Step {
    uint32_t code = 0; ///< A DW_OP.
    uint64_t operand = 0;
  };

  Kind kind = Kind::Unknown;
  uint32_t number = 0; ///< Of the register, in DWARF.
  int64_t offset = 0;
  /// The result is the value's address.
  bool isInMemory = false;
  std::vector<Step> steps;
};

struct UnwindRule {
  struct Saved {
    uint32_t number = 0;
    UnwindPlace place;
  };

  UnwindPlace frameBase;
  /// The other registers are as the caller had them.
  std::vector<Saved> saved;
  bool isSignalFrame = false;
};

/// A binary's call frame information, as plain data that a worker can hand over.
struct UnwindTable {
  /// Lasts until the next row.
  struct Row {
    uint64_t fileOffset = 0;
    uint32_t rule = 0;
  };

  /// Null if the binary does not say.
  const UnwindRule *ruleAt(uint64_t fileOffset) const;
  /// Where it begins and ends. A function's cold part is one of its own.
  std::optional<std::pair<uint64_t, uint64_t>> functionAround(uint64_t fileOffset) const;

  std::vector<Row> rows;
  std::vector<UnwindRule> rules;
};

/// From the cache or a worker. Empty if it cannot be read.
UnwindTable loadUnwindTable(const Build &build, const Progress &progress);
/// For a path that only leads to the file for now. `name` stands for its content in the cache.
UnwindTable loadUnwindTableOfOpenFile(const std::string &path, const std::string &name,
                                      const Progress &progress);

struct ReadUnwindTable {
  Build build;
  /// Stands for the build in the cache, unless it is empty.
  std::string content;

  using Result = UnwindTable;
  static constexpr const char *name = "unwind-table";
  JobPlan plan() const;
  Result run(JobTrace &) const;
};

} // namespace heatlens
