#pragma once

#include "providers/ports/table.h"
#include "providers/present/json_stream.h"

/// An instruction table as JSON. `ports --json` repeats each row's cost and place in the row, and
/// the protocol refers to them by index, so the shapes differ. What they have in common is written
/// once.
namespace heatlens {

using TableList = llvm::ArrayRef<std::shared_ptr<const InstructionTable>>;

/// The members of `ports --json`. The rows of several tables make one list.
void putFlatTables(TableList tables, JsonStream &json);

/// How an editor knows the sources of a table.
struct SourceNames {
  llvm::function_ref<std::string(const std::string &path)> uriOf;
  /// From 0.
  llvm::function_ref<uint32_t(const InstructionTable::Source &)> lineOf;
};

/// The members of the answer to heatlens/instructionTable, apart from the copies.
void putIndexedTable(const InstructionTable &table, const SourceNames &names, JsonStream &json);

} // namespace heatlens
