#pragma once

#include "indexer/support/progress.h"

#include <string>

/// Files by build id from the servers in DEBUGINFOD_URLS, through elfutils' client and its cache.
/// Without that variable nothing is asked.
namespace heatlens::debuginfod {

constexpr llvm::StringLiteral debugFile = "debuginfo";
constexpr llvm::StringLiteral program = "executable";

bool isEnabled();
/// Says what to install if it is enabled and cannot work, or else is empty.
std::string obstacle();

/// The path of the file, or "" if no server has it.
std::string fetch(llvm::StringRef kind, const std::string &buildId, const Progress &progress);
/// The same in a worker, where it cannot be cancelled.
std::string fetchInWorker(llvm::StringRef kind, const std::string &buildId);

} // namespace heatlens::debuginfod
