#pragma once

#include <clang/Frontend/CompilerInvocation.h>

namespace heatlens {

/// Only for a worker. Plans the compilation of one file to an object. A flag that Clang refuses is
/// left out and added to `refused`, unless it decides what the source means.
std::shared_ptr<clang::CompilerInvocation> usableInvocation(llvm::ArrayRef<std::string> command,
                                                            llvm::ArrayRef<std::string> extraFlags,
                                                            std::vector<std::string> &refused);

} // namespace heatlens
