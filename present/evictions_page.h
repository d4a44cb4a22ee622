#pragma once

#include "present/page.h"
#include "queries/evictions.h"

namespace heatlens {

/// A file's hot spill code and missed optimisations. With `isChosen`, all spills of the functions.
Page summaryPageOf(const FileEvictions &file, const FunctionChoice &functions, bool isChosen,
                   llvm::ArrayRef<Remark> remarks);

/// All spills of a few functions, under `lead`. Without one, an edit that helps comes first.
Page registersPageOf(const EvictionsAnswer &answer, const FunctionChoice &functions,
                     const Page &lead);

} // namespace heatlens
