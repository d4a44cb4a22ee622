#pragma once

#include "providers/code/file_code.h"
#include "providers/ports/table.h"

namespace heatlens {

/// Notes the variable at each row that is spill code, and the remarks on loops. `unit` has nothing
/// to say unless it was compiled.
void labelSpills(const FileCode &file, const LoadedCode &unit, const FunctionCode &function,
                 InstructionTable &table);

/// The same for a table of `linked`, if `unit` compiled to that very code. Returns whether it did.
bool labelSpillsOfSameCode(const FileCode &file, const LoadedCode &unit, const FunctionCode &linked,
                           InstructionTable &table);

} // namespace heatlens
