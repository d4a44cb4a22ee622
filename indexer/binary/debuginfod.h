#pragma once

#include "indexer/jobs/job.h"

/// Files by build id from the servers in DEBUGINFOD_URLS, through elfutils' client and its cache.
/// Without that variable nothing is asked.
namespace heatlens::debuginfod {

constexpr llvm::StringLiteral debugFile = "debuginfo";
constexpr llvm::StringLiteral program = "executable";

bool isEnabled();
/// Servers are named, and the library that would ask them is not installed.
bool lacksClient();

/// The path of the file, or "" if no server has it.
std::string fetch(llvm::StringRef kind, const std::string &buildId, const Progress &progress);

/// The same, for a caller that is a worker already.
std::string fetchInWorker(llvm::StringRef kind, const std::string &buildId);

struct Download {
  std::string kind;
  std::string buildId;

  using Result = std::string;
  static constexpr const char *name = "download";
  JobPlan plan() const { return {kind + " " + buildId, {.usesCore = false}}; }
  Result run(JobTrace &) const { return fetchInWorker(kind, buildId); }
};

} // namespace heatlens::debuginfod
