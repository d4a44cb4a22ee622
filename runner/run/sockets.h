#pragma once

#include <sys/types.h>

#include <cstdint>

namespace heatlens {

/// What a process's open sockets tell. A later value outranks an earlier one.
enum class SocketRole : uint8_t {
  Unknown,
  /// It has opened a connection, other than to the desktop or the system.
  Client,
  /// Anyone can connect or send to one of its sockets.
  Server
};

SocketRole socketRoleOf(pid_t process);

} // namespace heatlens
