#pragma once

#include "indexer/index/index_builder.h"
#include "indexer/recording/symbols/build_finder.h"
#include "indexer/support/output_file.h"

namespace heatlens {

/// Turns the branch records of one program into execution counts. Returns false if that program
/// is not here, or has no symbols.
bool indexBranches(const std::string &recording, BuildFinder &builds, StackSet &set,
                   IndexBuilder &builder);

/// For each module, how many ends of branches are in it.
std::vector<uint64_t> branchEndsByModule(const StackSet &set);

/// Writes one module's counts as a text profile, which stays empty if there are none. `recording`
/// is for messages.
void countBranches(const std::string &recording, const StackSet &set, uint32_t module,
                   const Build &build, OutputFile &profile, const Progress &progress);

/// The same from exact counts.
void countExactly(const CountedModule &module, const Build &build, OutputFile &profile,
                  const Progress &progress);

} // namespace heatlens
