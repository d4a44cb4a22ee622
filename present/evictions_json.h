#pragma once

#include "present/replay_words.h"

namespace heatlens {

/// What `evictions --json` prints. `advice` is about the first of `functions`.
std::string evictionsJson(const FileEvictions &file,
                          llvm::ArrayRef<const FunctionEvictions *> functions,
                          llvm::ArrayRef<Remark> remarks, llvm::ArrayRef<Advice> advice);

} // namespace heatlens
