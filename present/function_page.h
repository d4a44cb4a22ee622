#pragma once

#include "present/page.h"
#include "queries/calls.h"

namespace heatlens {

Page pageOf(const ProfileIndex &index, const FunctionAnswer &answer);
Json jsonOf(const ProfileIndex &index, const FunctionAnswer &answer);

} // namespace heatlens
