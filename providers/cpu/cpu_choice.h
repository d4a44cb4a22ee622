#pragma once

#include "providers/cpu/costs.h"
#include "providers/project/code_library.h"

namespace heatlens {

/// The CPU that was asked for, else the one in the compile flags, else this machine's. Throws if
/// LLVM has no model of one that was asked for.
CpuChoice chooseCpu(const std::string &asked, const LoadedCode &unit);

/// Whether LLVM models this CPU only for other architectures than that of the code.
bool isOfOtherArchitecture(const std::string &asked, const LoadedCode &unit);

std::vector<std::string> modelledCpus(const CpuChoice &like);

} // namespace heatlens
