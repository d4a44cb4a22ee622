#pragma once

#include "providers/ports/file_ports.h"
#include "providers/report/overview.h"

namespace heatlens {

/// A whole HTML page.
std::string reportPage(const Overview &overview, llvm::ArrayRef<FilePorts::Loop> loops);

} // namespace heatlens
