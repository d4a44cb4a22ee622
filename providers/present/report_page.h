#pragma once

#include "providers/hotness/overview.h"
#include "providers/ports/file_ports.h"

namespace heatlens {

/// A whole HTML page.
std::string reportPage(const Overview &overview, llvm::ArrayRef<FilePorts::Loop> loops);

} // namespace heatlens
