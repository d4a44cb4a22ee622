#include "indexer/support/log.h"

#include "indexer/support/units.h"

#include <llvm/Support/Chrono.h>

#include <atomic>
#include <cstdio>

namespace heatlens {
namespace {

std::atomic<LogLevel> mostDetail = LogLevel::Off;

} // namespace

void setLogLevel(LogLevel level) { mostDetail = level; }

bool isLogged(LogLevel level) { return level <= mostDetail; }

void writeLog(const std::string &message) {
  const llvm::sys::TimePoint<> now = std::chrono::system_clock::now();
  std::fputs(text("heatlens: [{0:%H:%M:%S.%L}] {1}\n", now, printable(message)).c_str(), stderr);
}

} // namespace heatlens
