#pragma once

#include "present/page.h"
#include "queries/diff.h"

namespace heatlens {

Page pageOf(const DiffAnswer &diff, const std::string &folder);
Json jsonOf(const DiffAnswer &diff);

/// Why the gate does not pass. Empty if it does.
std::vector<std::string> complaintsOf(const GateVerdict &verdict, const DiffAnswer &diff,
                                      const Gate &gate);

} // namespace heatlens
