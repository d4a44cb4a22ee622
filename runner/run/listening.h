#pragma once

#include <sys/types.h>

namespace heatlens {

/// Whether the process has a socket open that anyone can connect or send to, as a server has.
bool listens(pid_t process);

} // namespace heatlens
