#pragma once

#include "present/page.h"
#include "queries/doctor.h"

namespace heatlens {

Page pageOf(const Diagnosis &found, const std::string &folder);
Json jsonOf(const Diagnosis &found);

} // namespace heatlens
