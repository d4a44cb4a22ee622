#pragma once

#include "indexer/jobs/scheduler.h"
#include "indexer/support/archive.h"
#include "indexer/support/error.h"

#include <llvm/ADT/STLFunctionalExtras.h>

/// A job is a plain struct that holds its request, and has
///
///     using Result = ...;                         // A plain struct too.
///     static constexpr const char *name = "...";
///     JobPlan plan() const;
///     Result run(JobTrace &) const;               // In a worker.
///     void prepare(const Progress &);             // Optional: fetches what is costly to get.
///
/// and is listed in indexer/worker_jobs.cpp. runJob() answers from the cache, or joins an equal job
/// that is under way, or else waits for the scheduler and asks a worker.
namespace heatlens {

struct JobPlan {
  /// For the log: the file, or the command.
  std::string description;
  Needs needs;
  bool isCached = false;
  /// What the result depends on, apart from the request and the traced inputs.
  std::string version;
  /// Stands for the request in the cache, if a part of that does not matter.
  std::string subject;
  /// Jobs with one key can share a worker.
  std::string workerKey;
};

/// What a job notes while it runs.
struct JobTrace {
  /// The cached result holds for as long as these files have the same content.
  std::vector<std::string> inputs;
  /// False after an error whose fix may be a file that does not exist yet.
  bool isKept = true;
};

/// The untyped part of runJob(). `prepared` gives the request for the worker.
std::shared_ptr<const std::string>
runPackedJob(llvm::StringRef name, llvm::StringRef request, const JobPlan &plan,
             llvm::function_ref<std::string(const Progress &)> prepared, const Progress &progress);

/// Throws Error with the job's message, and Cancelled. Any thread may call it.
template <typename Job> Job::Result runJob(const Job &job, const Progress &progress) {
  std::string request = packed(job);
  const auto prepared = [&](const Progress &shared) -> std::string {
    if constexpr (requires(Job copy) { copy.prepare(shared); }) {
      Job copy = job;
      copy.prepare(shared);
      return packed(copy);
    } else {
      return request;
    }
  };
  return unpacked<typename Job::Result>(
      *runPackedJob(Job::name, request, job.plan(), prepared, progress));
}

} // namespace heatlens
