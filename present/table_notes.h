#pragma once

#include "providers/ports/table.h"

/// The short texts of an instruction table, for its page and its JSON alike.
namespace heatlens {

/// "from the binary raytracer".
std::string originOf(const CodeOrigin &origin);
/// "from the compile flags".
const char *originOf(const CpuChoice &cpu);

/// "Zn4ALU1", or "the dependency chain through RAX".
std::string nameOf(const LoopLimit &limit);
/// "port", "dispatch", "dependency", "mixed", or "" if it is not known.
const char *kindOf(const LoopLimit &limit);

/// The instruction, with a name for people.
std::string displayTextOf(const InstructionTable::Row &row);
/// "reload of kernel[3]", or "".
std::string spillOf(const InstructionTable::Row &row);
/// "item::nkey". Empty if it has no name, or is spill code.
std::string dataOf(const InstructionTable::Row &row);
/// "taken 50.0%" for a conditional branch with exact counts, or "".
std::string biasOf(const InstructionTable::Row &row);
/// "latency 4.00 measured, 3.00 modelled", or "" for none.
std::string describe(llvm::ArrayRef<AuditCluster::Dimension> differences);

/// "14 instructions · 3.5 cycles/iteration · bound by Zn4ALU1 (znver4 model)".
std::string captionOf(const LoopModel &loop, const InstructionTable &table);
/// What the loop's figure leaves out.
std::vector<std::string> caveatsOf(const LoopModel &loop, const InstructionTable &table);
/// What the counts mean, and how far to trust the table.
std::vector<std::string> notesOf(const InstructionTable &table);
/// "5 instructions, 6 µops, busiest: Zn4ALU1 1.50 (znver4 model)".
std::string summarizeRows(const InstructionTable &table, llvm::ArrayRef<uint32_t> rows);

} // namespace heatlens
