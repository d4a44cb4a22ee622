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

/// With `isBrief`, a long table has only its hot loops, or failing those its hot instructions.
TablePage pageOf(const TableAnswer &answer, bool isBrief = false);

} // namespace heatlens
