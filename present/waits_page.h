#pragma once

#include "present/page.h"
#include "queries/waits.h"

namespace heatlens {

/// The few longest that are worth a look, after a recording. It may be empty.
Page highlightsOf(const WaitsAnswer &answer, const std::string &folder);
/// `limit` is for each list.
Page pageOf(const WaitsAnswer &answer, size_t limit, const std::string &folder);
Json jsonOf(const WaitsAnswer &answer);
/// For heatlens/timeline.
Json timelineJson(const WaitsAnswer &answer, const std::string &folder);

} // namespace heatlens
