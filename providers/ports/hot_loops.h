#pragma once

#include "providers/ports/file_ports.h"

namespace heatlens {

/// The loops of a recording's hottest functions, and their code outside loops if that was measured.
/// They are ranked by LoopModel::selfCount.
std::vector<FilePorts::Loop> hotLoops(const Snapshot &snapshot, const Progress &progress);

/// Gives each loop the reason why the compiler did not vectorise it, if `compiled` has one.
void addRemarks(const LoadedCode &compiled, InstructionTable &table);

} // namespace heatlens
