#pragma once

#include "indexer/codegen/compile_jobs.h"
#include <clang/Frontend/CompilerInvocation.h>

namespace heatlens {

/// Only for a worker, and only once: it enters the command's folder and sets LLVM's options. Plans
/// the compilation of one file to an object, with debug information and with no other output. A
/// flag that Clang refuses is left out and added to `refused`, unless it decides what the source
/// means.
std::shared_ptr<clang::CompilerInvocation> usableInvocation(const MakeBitcode &job,
                                                            llvm::ArrayRef<std::string> extraFlags,
                                                            std::vector<std::string> &refused);

} // namespace heatlens
