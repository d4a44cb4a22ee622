#pragma once

#include "indexer/support/progress.h"

#include <string>
#include <vector>

namespace heatlens {

/// The process becomes Clang, with the plugin that applies the file's policy.
[[noreturn]] void compileWithPolicy(const std::string &policyFile, std::vector<std::string> words,
                                    const Progress &progress);

} // namespace heatlens
