#pragma once

#include <sys/types.h>

#include <cstdint>

namespace heatlens {

/// What a process's open sockets tell. A later value outranks an earlier one.
enum class SocketRole : uint8_t {
  Unknown,
  /// It has opened a TCP connection. Unix sockets do not count, since a desktop program or a daemon
  /// gets its work through one.
  Client,
  /// Anyone can connect or send to one of its sockets.
  Server
};

SocketRole socketRoleOf(pid_t process);

} // namespace heatlens
