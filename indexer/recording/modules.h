#pragma once

#include "indexer/recording/build_finder.h"
#include "indexer/recording/symbolizer_process.h"

namespace heatlens {

/// Gives each module the weight of its own samples, and the given binary a module to stand for.
/// `name` is the recording's, for messages.
void prepareModules(const std::string &name, const BuildFinder &builds, StackSet &set);

/// Starts on the modules that the samples so far are in, while the rest are read.
void startSymbolizers(const StackSet &set, BuildFinder &builds, SymbolizerProcesses &started);

/// Gives frames to the addresses of each module whose build can be found, and says what is missing.
/// Throws if all that the user built is of another build now.
void resolveAddresses(const std::string &name, BuildFinder &builds, StackSet &set,
                      SymbolizerProcesses &started, const Progress &progress);

} // namespace heatlens
