#pragma once

#include "indexer/jobs/job.h"

/// Clang and LLVM's readers crash, call exit() and keep global state, so jobs run in child
/// processes of the heatlens executable. A worker serves one job, unless the job has a worker key:
/// then it waits a while for the next with that key, and keeps what it has opened.
namespace heatlens {

/// A worker that has a binary open waits for further jobs on it, but not too many and not too long.
constexpr size_t mostIdleWorkers = 8;
constexpr std::chrono::seconds longestIdleWait{10};

/// The only argument of a worker process.
constexpr llvm::StringLiteral workerFlag = "--worker";

struct WorkerReply {
  bool hasFailed = false;
  /// The packed result, or the error's message.
  std::string bytes;
  JobTrace trace;
  /// It has grown, and should make way for a fresh one.
  bool isWorn = false;
};

/// Waits for the job's turn, and runs it. Throws Error if the worker crashes or passes its limits.
/// Cancelling kills it.
WorkerReply askWorker(llvm::StringRef name, std::string job, const JobPlan &plan,
                      const Progress &progress);

using JobRunner = std::string (*)(llvm::StringRef name, llvm::StringRef job, JobTrace &);
/// The main function of a worker process.
[[noreturn]] void serveJobs(JobRunner run);

/// For programs other than heatlens that use this library, such as the tests.
void setWorkerExecutable(std::string path);

} // namespace heatlens
