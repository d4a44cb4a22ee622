#pragma once

#include "indexer/codegen/compiled_unit.h"

#include <llvm/Target/RegisterTargetPassConfigCallback.h>

namespace heatlens {

/// While it exists, every code generator of the process records its register allocation in `unit`.
class AllocationPasses {
public:
  AllocationPasses(CompiledUnit &unit, UnitMap &files, const Replay &replay);

private:
  llvm::RegisterTargetPassConfigCallback callback_;
};

} // namespace heatlens
