#pragma once

#include "providers/code/file_code.h"
#include "providers/cpu/audit.h"
#include "providers/ports/table.h"

namespace heatlens {

struct TableOptions {
  std::string cpu;
  bool isIntel = false;
  /// Null without measurements.
  std::shared_ptr<const Audit> audit;

  static TableOptions from(const Settings &settings, const Progress &progress);
};

InstructionTable makeTable(const FileCode &file, const LoadedCode &unit,
                           const FunctionCode &function, const TableOptions &options,
                           const Progress &progress);

} // namespace heatlens
