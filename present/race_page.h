#pragma once

#include "present/page.h"
#include "queries/race.h"

namespace heatlens {

Page pageOf(const RaceAnswer &result, const std::string &folder);
Json jsonOf(const RaceAnswer &result, const std::string &folder);

} // namespace heatlens
