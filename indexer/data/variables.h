#pragma once

#include "indexer/data/types.h"

namespace heatlens {

struct Variable {
  std::string name;
  const Type *type = nullptr;
};

/// Where a variable, or a piece of it, is for a stretch of code.
struct VariablePlace {
  enum class Kind : uint8_t {
    /// It is the register's value plus the offset.
    InRegister,
    /// It is in memory at that sum.
    InMemory,
    /// It is in memory at the offset from Value::Base::Frame.
    InFrame
  };

  const Variable *variable = nullptr;
  uint64_t begin = 0;
  uint64_t end = 0;
  Kind kind = Kind::InRegister;
  /// An x86::Register.
  uint8_t number = 0;
  int64_t offset = 0;
  /// The piece of the variable.
  uint64_t first = 0;
  uint64_t size = 0;
  /// It never is anywhere else.
  bool isHome = false;
};

/// Reads variables from DWARF as they are asked for. Only for a worker.
class Variables {
public:
  Variables(const DebugInfo &debug, Types &types) : debug_(debug), types_(types) {}

  /// The function that has this address, and not one that is inlined there. May be null.
  llvm::DWARFDie functionAt(uint64_t address) const;
  /// Those of the function and of all that is inlined into it.
  std::vector<VariablePlace> placesIn(llvm::DWARFDie function);
  /// The last global that starts at or before the address, and its own address. May be null.
  std::pair<const Variable *, uint64_t> globalBefore(uint64_t address);

private:
  struct Scope {
    llvm::DWARFAddressRangesVector ranges;
    /// What DW_OP_fbreg refers to.
    std::optional<VariablePlace> frame;
  };

  void addPlaces(llvm::DWARFDie scope, Scope outer, std::vector<VariablePlace> &places);
  void addPlacesOf(llvm::DWARFDie entry, const Scope &scope, std::vector<VariablePlace> &places);
  void addGlobals(llvm::DWARFDie scope);
  const Variable *read(llvm::DWARFDie entry);

  const DebugInfo &debug_;
  Types &types_;
  std::deque<Variable> variables_;
  std::optional<std::map<uint64_t, llvm::DWARFDie>> globalEntries_;
  std::map<uint64_t, const Variable *> globals_;
};

} // namespace heatlens
