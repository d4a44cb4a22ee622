#pragma once

#include "providers/data/data_heat.h"
#include "providers/project/current_lines.h"

/// Which data costs the time?
namespace heatlens {

struct FieldsAnswer {
  IndexPointer index;
  /// Its lines are those of the profiled build.
  DataHeat heat;
  /// Where each line of its accesses, its spills and its structs is now.
  std::map<LocalLine, FollowedLine> lines;
};

/// With a `type`, only the structs of that name. Throws unless the profile is a recording.
FieldsAnswer askFields(const Snapshot &snapshot, llvm::StringRef type, CurrentLines &edits,
                       const Progress &progress);

} // namespace heatlens
