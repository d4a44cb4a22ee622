#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>

namespace heatlens {

/// The main function of a worker process: does the job that runWorker() was given, and exits.
[[noreturn]] void runWorkerJob(llvm::ArrayRef<std::string> job);

} // namespace heatlens
