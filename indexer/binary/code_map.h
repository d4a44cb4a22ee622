#pragma once

#include "indexer/binary/debug_info.h"
#include "indexer/profile/record.h"
#include "indexer/source/unit_map.h"

#include <set>

namespace heatlens {

/// The machine code of one DWARF unit: for each address, its line and its stack of inlined calls.
class CodeMap {
public:
  /// A section's index and an address. Only in object files do sections overlap.
  using Address = std::pair<uint64_t, uint64_t>;

  /// A function's own code, or one inlined copy of a function.
  struct Scope {
    uint32_t definition = none;
    uint32_t parent = none;
    uint32_t callFile = 0;
    uint32_t callLine = 0;
    uint32_t callDiscriminator = 0;
  };
  /// Lasts until the next row.
  struct Row {
    Address address;
    uint32_t file = 0;
    uint32_t line = 0;
    uint32_t scope = none; ///< The innermost.
    /// The line is left over from another scope.
    bool isStray = false;
    uint32_t discriminator = 0;
    uint32_t column = 0;
  };

  /// Adds the unit's files and definitions, without spots, to `unit`.
  CodeMap(const DebugInfo &debug, uint32_t unitId, UnitMap &unit);

  /// The row that has this address of a linked binary, or null.
  const Row *rowAt(uint64_t address) const;
  /// The line that a profile's offsets count from. It is 0 where the debug information does not
  /// say where the function is declared, and its place was taken from its code.
  uint32_t baseLine(uint32_t definition) const {
    return undeclared_.contains(definition) ? 0 : unit_.definitions[definition].line;
  }

  /// Adds a spot for each line that has code, under its line offset.
  void addLineSpots();
  /// Repeats each definition under the other names that the symbol table has for it.
  void addAliases();

  std::vector<Scope> scopes;
  std::vector<Row> rows;

  /// A part of the unit's debug information that is not there, or "".
  std::string missingFile;

private:
  struct Range {
    Address begin;
    Address end;
    uint32_t scope;
  };

  void readRows(const llvm::DWARFDebugLine::LineTable &table);
  void visit(llvm::DWARFDie entry, uint32_t parentScope);
  uint32_t addScope(llvm::DWARFDie entry, uint32_t parentScope);
  void assignScopes();
  void addScopesOfSymbols();
  void placeUndeclared();
  std::string nameOf(llvm::DWARFDie entry) const;
  uint32_t definitionOf(llvm::DWARFDie entry);
  void noteSymbols(llvm::DWARFDie entry, uint32_t definition);
  uint32_t fileIndex(llvm::DWARFUnit &owner, uint64_t file);

  const DebugInfo &debug_;
  llvm::DWARFUnit &skeleton_;
  UnitMap &unit_;
  const bool isRelocatable_;
  llvm::DenseMap<std::pair<llvm::DWARFUnit *, uint64_t>, uint32_t> files_;
  llvm::DenseMap<std::pair<llvm::DWARFUnit *, uint64_t>, uint32_t> definitions_;
  std::vector<Range> ranges_;
  std::set<Address> functionStarts_;
  std::set<uint32_t> undeclared_;
  std::vector<std::pair<uint32_t, std::string>> aliases_;
};

/// Entry `file` of a line table's list of files. The path is empty if there is none.
SourceFile sourceFileOf(const llvm::DWARFDebugLine::Prologue &prologue, uint64_t file,
                        llvm::StringRef folder);

} // namespace heatlens
