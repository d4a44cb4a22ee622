#pragma once

#include "present/json_stream.h"
#include "queries/findings.h"
#include "queries/ports.h"

/// An instruction table as JSON. `ports --json` repeats each row's cost and place in the row, and
/// the protocol refers to them by index, so the shapes differ. What they have in common is written
/// once.
namespace heatlens {

/// For `ports --json`. The rows of several tables make one list.
std::string flatJsonOf(llvm::ArrayRef<TableAnswer> answers);

/// For heatlens/instructionTable. Its lines start at 0.
std::string indexedJsonOf(const TableAnswer &answer,
                          llvm::function_ref<std::string(const std::string &path)> uriOf);

/// Each loop as the tables have it. Its rows are those of its function's table.
std::string jsonTextOf(const LoopsAnswer &answer, size_t limit);

} // namespace heatlens
