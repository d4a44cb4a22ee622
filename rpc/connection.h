#pragma once

#include "rpc/endpoint.h"
#include "rpc/event_loop.h"

#include <memory>

namespace heatlens {

/// The event loop over a real client.
class Connection : public EventLoop {
public:
  /// Throws if the client cannot be reached. The server connects; it never listens.
  static std::unique_ptr<Connection> open(const Endpoint &endpoint);

  /// Returns after stop(), or when the client has gone or has long stopped reading.
  virtual void run(std::function<void(llvm::StringRef bytes)> receive) = 0;
  /// Drops the background jobs that have not started, and waits for the others.
  virtual void joinBackground() = 0;
};

} // namespace heatlens
