#pragma once

#include "present/json.h"
#include "present/page.h"
#include "queries/allocations.h"

namespace heatlens {

/// "1.2M allocations, 80 MB · temporary". It fits at the end of a line.
std::string summaryOf(const AllocationCounts &line, const AllocationsAnswer &answer);
/// A sentence for each of its marks and for its callers.
std::vector<Words> detailsOf(const AllocationsAnswer::Line &line, const AllocationsAnswer &answer,
                             const std::string &folder);

Page pageOf(const AllocationsAnswer &answer, size_t limit, const std::string &folder);
Json jsonOf(const AllocationsAnswer &answer, size_t limit);

} // namespace heatlens
