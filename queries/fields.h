#pragma once

#include "providers/data/field_order.h"
#include "providers/project/current_lines.h"

/// Which data costs the time?
namespace heatlens {

/// A better order of one struct's fields, or why there is none.
struct OrderAnswer {
  FieldOrder order;
  /// For `patch -p1` in the project's folder.
  std::string patch;
};
OrderAnswer askFieldOrder(const StructHeat &heat, Inputs &inputs, const Progress &progress);

struct FieldsAnswer {
  IndexPointer index;
  /// Its lines are those of the profiled build.
  DataHeat heat;
  /// Where each line of its accesses, its spills and its structs is now.
  std::map<LocalLine, FollowedLine> lines;
  /// For each struct, if a type was asked for.
  std::vector<OrderAnswer> orders;
};

/// With a `type`, only the structs of that name. Throws unless the profile is a recording.
FieldsAnswer askFields(const Snapshot &snapshot, llvm::StringRef type, CurrentLines &edits,
                       const Progress &progress);

} // namespace heatlens
