#pragma once

#include "present/words.h"
#include "providers/ports/table.h"

/// How the parts of a breakdown read.
namespace heatlens {

/// As JSON's `cause` has it.
const char *nameOf(Cause cause);
/// "42", "3.5".
std::string cyclesLabel(double cycles);
/// "branches 27, core 9, memory 6". With 0 cycles, in percent.
std::string partsOf(const Breakdown &breakdown, double cycles);
/// "its dependency chain", without LLVM's names.
const char *plainLimit(const LoopModel &loop);

/// The parts that are large enough to get a sentence, the largest first.
std::vector<Cause> notableCauses(const Breakdown &breakdown);
/// The instruction that is most to blame, with its line and what was found of it.
Words evidenceOf(Cause cause, const Causes &causes, const LoopModel &loop,
                 const InstructionTable &table);
/// What follows "Try to". The cause is a known one.
const char *adviceFor(Cause cause, const Causes &causes, const LoopModel &loop);
/// "`jle` (app.c:12)".
Words instructionAt(const InstructionTable &table, uint32_t at);

} // namespace heatlens
