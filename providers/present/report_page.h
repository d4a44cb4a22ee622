#pragma once

#include "providers/hotness/overview.h"

namespace heatlens {

/// A whole HTML page.
std::string reportPage(const Overview &overview);

} // namespace heatlens
