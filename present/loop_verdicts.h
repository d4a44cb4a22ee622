#pragma once

#include "present/page.h"
#include "providers/ports/file_ports.h"

// Why a loop is slow, in plain words. What is only modelled always says so.

namespace heatlens {

const char *nameOf(LoopMeasurement::Cause cause);

/// What stands in place of a verdict once the loop has been edited.
constexpr const char *staleVerdict = "stale: edited since it was profiled";

/// Whether there is more to say than the model's figure.
bool hasVerdict(const LoopModel &loop);
/// "waits for memory · 410 cycles an iteration, 5 if cached". It fits in a lens.
std::string verdictOf(const LoopModel &loop, const InstructionTable &table);
/// The instruction, what a fix could save, and what to try.
std::vector<Words> explanationOf(const LoopModel &loop, const InstructionTable &table);

/// "loops.c:12", relative to `folder`, or else the function's name.
std::string placeOf(const FilePorts::Loop &loop, const std::string &folder);
Page pageOf(llvm::ArrayRef<FilePorts::Loop> loops, const std::string &folder);

} // namespace heatlens
