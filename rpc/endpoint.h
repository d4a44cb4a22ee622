#pragma once

#include <cstdint>
#include <string>

namespace heatlens {

/// Where the client is. With neither a pipe nor a port, it is on standard input and output.
struct Endpoint {
  std::string pipe;
  uint16_t port = 0;
  /// The server ends when this process does. 0 for none.
  int clientProcess = 0;
};

} // namespace heatlens
