#pragma once

#include "providers/evictions/values.h"

#include "providers/code/counted_code.h"
#include <deque>

namespace heatlens {

/// One function's allocation, weighed by the profile.
struct FunctionEvictions {
  const LoadedCode *unit = nullptr;
  const FunctionAllocation *allocation = nullptr;
  /// Null if a later pass removed the function.
  const FunctionCode *code = nullptr;
  ValueNames names;
  /// For each spill, the count of its block. Empty without samples.
  std::vector<uint64_t> counts;
  /// For each spill, about what part of the function it takes: of its time, if each instruction of
  /// a block takes as long, or else of its executed instructions.
  std::vector<double> shares;
  /// For each spill, how often it ran. Empty without exact counts.
  std::vector<uint64_t> executions;
  /// The function's own time or executed instructions, which the shares are of.
  double total = 0;
  /// The spills that are hot and worth removing, the costliest first.
  std::vector<uint32_t> hotSpills;
  /// The counts of its spill code, with a reload as four spills.
  double measuredCost = 0;
  /// Empty without a binary to compare with.
  std::optional<bool> matchesBinary;
  /// False if the profile is of other code. The counts then rank the spills, and give no figure.
  bool isProfiledCode = true;

  /// Equal for the spills of one temporary, and of all parts of one variable.
  uint64_t variableOf(uint32_t spill) const {
    const Value &value = allocation->values[allocation->spills[spill].value];
    return value.declaration == none
               ? value.origin
               : size_t(llvm::hash_combine(value.variable,
                                           allocation->places[value.declaration].line)) >>
                     1;
  }
  bool hasFigures() const { return !counts.empty() && isProfiledCode; }
  uint64_t countOf(uint32_t spill) const { return counts.empty() ? 0 : counts[spill]; }
};

/// A spill, a loop or a value of one of a file's functions.
struct SpillFinding {
  const FunctionEvictions *function = nullptr;
  uint32_t index = 0;
};

/// What the register allocator and the optimiser did to one file. Lines refer to `code->content`.
struct FileEvictions {
  std::shared_ptr<const FileCode> code;
  /// The costliest comes first.
  std::deque<FunctionEvictions> functions;
  std::map<uint32_t, std::vector<SpillFinding>> hotSpills;
  /// For each line, the loop with hot lines that starts there. Hot spills decide, then pressure.
  std::map<uint32_t, SpillFinding> hotLoops;
  /// On hot lines, or all without a profile.
  std::vector<Remark> remarks;
  /// Why this may not describe the profiled build.
  std::vector<Problem> problems;

  FileEvictions(std::shared_ptr<const FileHeat> heat, const Progress &progress);
  FileEvictions(const FileEvictions &) = delete;

  /// The functions with code of the source function around the line, the costliest first.
  std::vector<const FunctionEvictions *> functionsAt(uint32_t line) const;
  /// A value of the variable with this name that is declared last from `firstLine` to `lastLine`,
  /// if the allocator took a register from it or for it in code with samples.
  std::optional<SpillFinding> variableAt(llvm::StringRef name, uint32_t firstLine,
                                         uint32_t lastLine) const;
  bool hasProfile() const { return code->snapshot.index->info().totalSamples > 0; }
};

/// Weighs one function of a compiled unit.
FunctionEvictions weigh(const FileCode &file, const LoadedCode &unit,
                        const FunctionAllocation &allocation, const Progress &progress,
                        CountedCode::Source source = CountedCode::Source::Best);

} // namespace heatlens
