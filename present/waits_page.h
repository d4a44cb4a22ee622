#pragma once

#include "present/page.h"
#include "queries/waits.h"

namespace heatlens {

/// `limit` is for each list.
Page pageOf(const WaitsAnswer &answer, size_t limit, const std::string &folder);
Json jsonOf(const WaitsAnswer &answer);
/// For heatlens/timeline.
Json timelineJson(const WaitsAnswer &answer, const std::string &folder);

} // namespace heatlens
