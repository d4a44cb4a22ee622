#pragma once

#include <string>

namespace heatlens {

/// As "0.2.0".
std::string releaseVersion();

} // namespace heatlens
