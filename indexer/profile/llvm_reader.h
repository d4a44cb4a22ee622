#pragma once

#include <string>

namespace heatlens {

/// The worker behind readWithLlvm(): prints a profile as text, through LLVM's reader and writer.
void printProfileWithLlvm(const std::string &path);

} // namespace heatlens
