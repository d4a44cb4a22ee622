#pragma once

#include "present/page.h"
#include "queries/findings.h"

namespace heatlens {

/// Paths are relative to `folder`. With `isBrief`, only the first has its evidence and its next
/// step.
Page pageOf(const FindingsAnswer &answer, const std::string &folder, bool isBrief = false);
/// For the report.
Table tableOf(const FindingsAnswer &answer, const std::string &folder);
Json jsonOf(const FindingsAnswer &answer, const std::string &folder);

Page pageOf(const LoopsAnswer &answer, size_t limit, const std::string &folder);

} // namespace heatlens
