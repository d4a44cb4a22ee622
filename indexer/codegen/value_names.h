#pragma once

#include "indexer/codegen/allocation.h"
#include "indexer/source/unit_map.h"

#include <llvm/CodeGen/LiveIntervals.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace heatlens {

/// For an instruction that may have no line: that of the code after it, or else before it.
const llvm::DILocation *locationNear(const llvm::MachineInstr &instruction, bool looksAhead);

/// Knows what each virtual register held before allocation, and fills in a function's places and
/// values. It must be made while the DBG_VALUEs are still in the code.
class ValueNamer {
public:
  ValueNamer(const llvm::MachineFunction &function, const llvm::LiveIntervals &intervals,
             FunctionAllocation &result, UnitMap &files);

  /// `origin` is a register from before splitting. It may hold several variables in turn.
  uint32_t valueOf(llvm::Register origin, llvm::SlotIndex when);
  /// None if it has no line.
  uint32_t placeOf(const llvm::DILocation *location);
  uint32_t placeOf(const llvm::DIFile *file, uint32_t line);
  /// Whether the register had to keep its value across the call at `when`.
  bool wasLiveAcross(llvm::Register origin, llvm::SlotIndex when) const;

private:
  struct Name {
    const llvm::DILocalVariable *variable = nullptr;
    const llvm::DIExpression *expression = nullptr;
    bool isDerived = false;
    unsigned inlineDepth = 0;

    bool isBetterThan(const Name &other) const;
  };
  struct Segment {
    llvm::SlotIndex start;
    llvm::SlotIndex end;
    unsigned definition;
  };
  struct Held {
    std::vector<Segment> segments;
    /// By the number of the definition.
    std::map<unsigned, Name> names;
    const llvm::DILocation *computedAt = nullptr;
    /// For a value whose instructions all lack a line.
    const llvm::DILocation *near = nullptr;
    std::string constant;
  };

  void addName(const llvm::MachineInstr &debugValue, const llvm::LiveIntervals &intervals,
               llvm::SlotIndex when);
  void inheritNames(const llvm::MachineInstr &copy, llvm::SlotIndex when);
  Name nameAt(const Held &held, llvm::SlotIndex when) const;

  FunctionAllocation &result_;
  UnitMap &files_;
  llvm::DenseMap<llvm::Register, Held> held_;
  llvm::DenseMap<const llvm::DILocation *, uint32_t> places_;
  llvm::DenseMap<const llvm::DIFile *, uint32_t> fileIndexes_;
  std::map<std::tuple<unsigned, const void *, const void *>, uint32_t> values_;
};

} // namespace heatlens
