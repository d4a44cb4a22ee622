#pragma once

#include "indexer/source/compile_commands.h"

namespace heatlens {

/// Assembly text, with the line of the file that each line comes from.
struct AssemblyLines {
  std::vector<std::string> lines;
  std::vector<uint32_t> numbers;
};

/// By its extension .S, or by what is in it.
bool needsPreprocessor(llvm::StringRef path, llvm::StringRef content);

/// Only for a worker. It takes the macros and the header folders of `command`.
AssemblyLines preprocess(const std::string &path, const std::string &triple,
                         const CompileCommand &command);

} // namespace heatlens
