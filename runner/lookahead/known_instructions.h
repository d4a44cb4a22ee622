// The look-ahead runs another program's instructions inside heatlens. One that enters the kernel,
// changes the process or touches memory beyond its operand would harm heatlens, or worse. So only
// what is known to be safe is run, and an instruction that is new to this list ends the trace.
#pragma once

#include "runner/lookahead/operation.h"

namespace heatlens {

/// Unknown for all that is not known to be safe.
Operation::Kind kindOf(const llvm::MCInst &code, const McTarget &target);

} // namespace heatlens
