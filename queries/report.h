#pragma once

#include "providers/ports/file_ports.h"
#include "providers/report/overview.h"
#include "queries/inquiry.h"
#include "queries/waits.h"

/// The lines, functions, loops and changes of a profile at once, for someone without the editor.
namespace heatlens {

struct ReportAnswer {
  /// `overview` points to it. May be null.
  std::shared_ptr<const Comparison> comparison;
  Overview overview;
  std::vector<FilePorts::Loop> loops;
  /// For each list.
  size_t limit = 0;
  std::optional<WaitsAnswer> waits;
};
ReportAnswer askReport(Inquiry &inquiry, size_t limit);

} // namespace heatlens
