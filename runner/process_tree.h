#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace heatlens {

struct ThreadId {
  pid_t process = 0;
  pid_t thread = 0;
};

/// The threads of a process and of all its descendants.
std::vector<ThreadId> threadsUnder(pid_t process);

/// As /proc has it: 'R' if it runs or is ready to, 'Z' if it has ended. 0 if it is gone.
char stateOf(ThreadId id);

/// Empty if the process is gone.
std::string readProcFile(const std::string &path);

} // namespace heatlens
