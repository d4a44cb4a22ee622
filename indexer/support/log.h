#pragma once

#include "indexer/support/error.h"

namespace heatlens {

enum class LogLevel {
  Off,
  Info, ///< Each job that runs, with its command and its time.
  Debug ///< Also what the cache answered, and what had to wait.
};

void setLogLevel(LogLevel level);
bool isLogged(LogLevel level);
/// One line on standard error. Any thread may call it.
void writeLog(const std::string &message);

template <typename... Values> void logAt(LogLevel level, const char *pattern, Values &&...values) {
  if (isLogged(level))
    writeLog(text(pattern, std::forward<Values>(values)...));
}

} // namespace heatlens
