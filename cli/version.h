#pragma once

#include <string>

namespace heatlens {

/// As in "heatlens 0.2.0 (commit 0beca5d3e1, LLVM 22.1.0)".
std::string versionLine();

} // namespace heatlens
