#pragma once

#include "present/page.h"
#include "queries/ports.h"

namespace heatlens {

struct TablePage {
  /// Each of its blocks is one line.
  Page page;
  /// For each row of the table, its line on the page.
  std::vector<uint32_t> linesOfRows;
};

struct TableStyle {
  /// A long table has only its hot loops, or failing those its hot instructions.
  bool isBrief = false;
  /// It fits a terminal. Where all ports would not, each instruction has only its busiest.
  bool isNarrow = false;
};
TablePage pageOf(const TableAnswer &answer, TableStyle style = {});

} // namespace heatlens
