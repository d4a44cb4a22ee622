#pragma once

#include "indexer/support/output_file.h"
#include "indexer/support/progress.h"

#include <string>
#include <vector>

/// Clang and LLVM's readers crash, call exit() and keep global state, so they run in child
/// processes of the heatlens executable.
namespace heatlens {

/// The first argument of a worker process.
constexpr llvm::StringLiteral workerFlag = "--worker";

/// Runs a job, whose standard output goes to `out`. Throws Error with the worker's message if it
/// fails, crashes or exceeds its limits. Cancelling kills it.
void runWorker(const std::vector<std::string> &job, OutputFile &out, const Progress &progress);
/// The same, for output that fits in memory.
std::string runWorker(const std::vector<std::string> &job, const Progress &progress);

/// The same for another program, which is looked for on the PATH.
void runProgram(const std::vector<std::string> &command, OutputFile &out, const Progress &progress);
std::string runProgram(const std::vector<std::string> &command, const Progress &progress);

/// For programs other than heatlens that use this library, such as the tests.
void setWorkerExecutable(std::string path);

/// Called in a new child process: it ends when its parent does, and leaves no core dump.
void enterWorker();

} // namespace heatlens
