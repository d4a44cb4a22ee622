#pragma once

#include "indexer/binary/machine_code.h"
#include "indexer/source/compile_commands.h"

namespace heatlens {

bool isAssembly(llvm::StringRef path);

/// Only for a worker, since directives can make the parser loop or abort. Without a triple, it
/// takes the first architecture that has `cpu` and can read the file. `command` is for the
/// preprocessor.
UnitCode parseAssembly(const std::string &path, const std::string &triple, const std::string &cpu,
                       bool isIntel, const CompileCommand &command);

} // namespace heatlens
