#pragma once

#include "present/page.h"
#include "queries/measure.h"

namespace heatlens {

/// `output` is the file that has them.
Page pageOf(const MeasureAnswer &answer, const std::string &output);
Json jsonOf(const MeasureAnswer &answer, const std::string &output);

/// One line for each cluster.
Page pageOf(const Audit &audit, const AuditOptions &options);
/// With all values. `path` is the file of measurements.
Page fullPageOf(const Audit &audit, const std::string &path);
Json jsonOf(const Audit &audit);

} // namespace heatlens
