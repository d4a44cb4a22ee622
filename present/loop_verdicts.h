#pragma once

#include "present/page.h"
#include "providers/ports/file_ports.h"

// Why a loop is slow, in plain words. What is only modelled always says so.

namespace heatlens {

/// What stands in place of a verdict once the loop has been edited.
constexpr const char *staleVerdict = "stale: edited since it was profiled";

/// Whether there is more to say than the model's figure.
bool hasVerdict(const LoopModel &loop);
/// "42 cycles an iteration: branches 27, core 9, memory 6". It fits in a lens.
std::string verdictOf(const LoopModel &loop, const InstructionTable &table);
/// The evidence for each part, what a fix could save, and what to try.
std::vector<Words> explanationOf(const LoopModel &loop, const InstructionTable &table);

} // namespace heatlens
