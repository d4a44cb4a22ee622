#pragma once

#include "providers/ports/table.h"
#include "providers/present/text_page.h"

namespace heatlens {

/// "14 instructions · 3.5 cycles/iteration · bound by Zn4ALU1 (znver4 model)".
std::string captionOf(const LoopModel &loop, const InstructionTable &table);

/// "5 instructions, 6 µops, busiest: Zn4ALU1 1.50 (znver4 model)".
std::string summarizeRows(const InstructionTable &table, llvm::ArrayRef<uint32_t> rows);

/// "taken 50.0%" for a conditional branch with exact counts, or "".
std::string biasOf(const InstructionTable::Row &row);

struct TablePage {
  TextPage page;
  /// For each row of the table, its line on the page.
  std::vector<uint32_t> linesOfRows;
};

/// `other`, if not null, is the same code on another CPU.
/// With `isBrief`, a long table has only its hot loops, or failing those its hot instructions.
TablePage pageOf(const InstructionTable &table, const InstructionTable *other,
                 bool isBrief = false);

} // namespace heatlens
