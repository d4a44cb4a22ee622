#pragma once

#include "providers/report/overview.h"
#include "queries/findings.h"
#include "queries/inquiry.h"
#include "queries/waits.h"

/// The findings, lines, functions and changes of a profile at once, for someone without the editor.
namespace heatlens {

struct ReportAnswer {
  /// `overview` points to it. May be null.
  std::shared_ptr<const Comparison> comparison;
  Overview overview;
  FindingsAnswer findings;
  /// For each list.
  size_t limit = 0;
  std::optional<WaitsAnswer> waits;
};
ReportAnswer askReport(Inquiry &inquiry, size_t limit);

} // namespace heatlens
