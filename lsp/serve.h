#pragma once

#include "providers/workspace/settings.h"

namespace heatlens {

/// Where the client is. With neither a pipe nor a port, it is on standard input and output.
struct Endpoint {
  std::string pipe;
  uint16_t port = 0;
  /// The server ends when this process does. 0 for none.
  int clientProcess = 0;
};

/// Runs the language server, and returns its exit status. The client's settings override `flags`.
int serve(const Endpoint &endpoint, const Settings &flags);

} // namespace heatlens
