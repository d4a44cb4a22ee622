#pragma once

#include "providers/ports/file_ports.h"

namespace heatlens {

/// The measured loops of the user's code whose causes cost the most time. Empty without those.
std::vector<FilePorts::Loop> hotLoops(const Snapshot &snapshot, size_t limit,
                                      const Progress &progress);

/// Gives each loop the reason why the compiler did not vectorise it, if `compiled` has one.
void addRemarks(const LoadedCode &compiled, InstructionTable &table);

} // namespace heatlens
