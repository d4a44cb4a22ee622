#pragma once

#include "present/page.h"
#include "queries/fields.h"

namespace heatlens {

/// "152 bytes, 7 padding · 3 cache lines · 12% of what is fetched is used". It fits in a lens.
std::string layoutSummaryOf(const StructHeat &heat);
/// Its fields with their costs, and a picture of its bytes.
Page pageOf(const StructHeat &heat, const FieldsAnswer &answer, const std::string &folder);
/// The costliest of them, with their shares of all.
Words linesOf(const CostsByLine &accesses, const FieldsAnswer &answer, const std::string &folder);
/// "reload of sum".
std::string labelOf(const SpillHeat &spill);
/// "false sharing: threads use different data on one cache line".
const char *summaryOfSharing(bool isFalse);
const char *adviceOnSharing(bool isFalse);
/// "`Stats::hits` is written at a.c:12 by thread 812."
Words describeUse(const std::string &name, bool stores, const std::set<uint32_t> &threads,
                  const std::string &place);

Page pageOf(const FieldsAnswer &answer, size_t limit, const std::string &folder);
Json jsonOf(const FieldsAnswer &answer);

} // namespace heatlens
