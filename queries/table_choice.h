#pragma once

#include "queries/inquiry.h"
#include "queries/ports.h"

/// Finds the code that the user names, for askTable().
namespace heatlens {

struct CodeName {
  /// FUNCTION or FILE:LINE.
  std::string subject;
  /// A file of assembly text, or empty.
  std::string assembly;

  /// The path is empty if only a function is named.
  std::pair<std::string, uint32_t> fileAndLine() const;
};

/// One table, or for a whole file of assembly text one for each function. `how` needs no ports.
std::vector<TableAnswer> askTables(Inquiry &inquiry, const CodeName &name, TableQuestion how);

} // namespace heatlens
